import type { Payload } from '@temporalio/common';
import { parseCookie, stringifyCookie } from 'cookie';
import express, { type Router } from 'express';
import * as z from 'zod';
import type { Temporal } from '../client/temporal/connect.ts';
import { CODEC_PATH, proxiedUiUrl, UI_PATH } from '../client/temporal/ui.ts';
import { parse } from '../domain/validate.ts';
import { allowViewer } from './access.ts';
import { HttpError } from './errors.ts';
import { newRoutes } from './routes.ts';
import { passToUi } from './temporal-proxy.ts';

const NONE_EXTERNAL =
  'There is no Temporal UI here, because this is not the embedded server. Set AGENTKIT_TEMPORAL_UI to the address of yours.';
const NONE_EMBEDDED =
  'The embedded Temporal server has no UI at present: it is restarting, or found no port for one. See docs/temporal.md.';

const bytes = z.base64().transform((text) => Buffer.from(text, 'base64'));
const codecBody = z.object({
  payloads: z.array(z.object({ metadata: z.record(z.string(), bytes).optional(), data: bytes.optional() })),
});

/** Temporal's UI behind our sign-in, with the endpoint through which it reads payloads. */
export function temporalUiRoutes({ embedded, namespace, dataConverter }: Temporal): Router {
  const external = embedded ? undefined : process.env.AGENTKIT_TEMPORAL_UI?.replace(/\/+$/, '');
  const none = embedded ? NONE_EMBEDDED : NONE_EXTERNAL;
  const routes = newRoutes('viewer');
  const router = routes.router.use(UI_PATH, allowViewer);

  routes.get(
    '/api/temporal',
    { summary: 'Find the Temporal UI', gives: '`{workflows}`, its address, or `{none}`, why there is none.' },
    () => {
      const base = proxiedUiUrl(embedded) ? UI_PATH : external;
      return base ? { workflows: `${base}/namespaces/${encodeURIComponent(namespace)}/workflows` } : { none };
    },
  );

  // There is no `encode`, so the UI cannot forge an input or a decision.
  router.post(`${CODEC_PATH}/decode`, express.json({ limit: '50mb' }), async (request, response) => {
    let payloads: Payload[] = parse(codecBody, request.body ?? {}).payloads;
    for (const codec of dataConverter.payloadCodecs ?? []) payloads = await codec.decode(payloads);
    response.json({ payloads: payloads.map(asJson) });
  });

  router.all(`${UI_PATH}{/*rest}`, async (request, response) => {
    const ui = proxiedUiUrl(embedded);
    if (!ui && external) return response.redirect(external + request.url.slice(UI_PATH.length));
    if (!ui) throw new HttpError(404, none);
    // Its port is open to every user of the machine, so our credentials stay here.
    const { _csrf = '' } = parseCookie(request.get('cookie') ?? '');
    request.headers.cookie = stringifyCookie({ _csrf });
    delete request.headers.authorization;
    await passToUi(request, response, ui);
  });

  return router;
}

function asJson({ metadata, data }: Payload): object {
  const base64 = (value: Uint8Array): string => Buffer.from(value).toString('base64');
  return {
    metadata: Object.fromEntries(Object.entries(metadata ?? {}).map(([name, value]) => [name, base64(value)])),
    data: data && base64(data),
  };
}
