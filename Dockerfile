# Two images: `manager` is agentkit alone, and `agent` adds Claude Code and one agent's folder. See docs/deploy.md.

# Debian and not Alpine, because Temporal's SDK needs glibc.
FROM node:26.15.1-trixie-slim AS base
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/*

FROM base AS build
WORKDIR /source
COPY package.json package-lock.json ./
COPY scripts/setup.js scripts/
COPY agentkit-cli/require-node.js agentkit-cli/
RUN node scripts/setup.js --no-engines
COPY . .
RUN npm pack --pack-destination /tmp

FROM base AS manager
RUN --mount=from=build,source=/tmp,target=/packed \
  npm install --global /packed/agentkit-*.tgz && npm cache clean --force
USER node
WORKDIR /home/node
EXPOSE 4717
CMD ["agentkit", "serve", "--host", "0.0.0.0"]

FROM manager AS agent
USER root
RUN npm install --global @anthropic-ai/claude-code@2.1.361 && npm cache clean --force
ENV DISABLE_AUTOUPDATER=1
ARG AGENT=examples/ticket-triage
COPY --chown=node:node ${AGENT} /agent
# A new volume takes its owner from the folder that it covers.
RUN install -d -o node -g node -m 700 /agent /agent/.agentkit /agent/work
USER node
WORKDIR /agent
RUN if [ -f package.json ]; then npm install --omit=dev --cache /tmp/npm && rm -rf /tmp/npm; fi
EXPOSE 7700
CMD ["agentkit", "run", "--host", "0.0.0.0", "--port", "7700"]
