/** The app's pages, each with all that lies below it. */
export const PAGE_PATHS = ['/home', '/inbox', '/chat', '/runs', '/agents', '/built'] as const;
