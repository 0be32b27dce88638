/** Where a packaged agent can run. */
export const PLATFORMS = ['linux-x64', 'linux-arm64', 'macos-arm64', 'macos-x64'] as const;

export type Platform = (typeof PLATFORMS)[number];
