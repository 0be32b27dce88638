export type Fields = Record<string, unknown>;

export interface Log {
  info(message: string, fields?: Fields): void;
  warn(message: string, fields?: Fields): void;
}

export function about(agent: string, log: Log): Log {
  return {
    info: (message, fields) => log.info(`${agent}: ${message}`, { agent, ...fields }),
    warn: (message, fields) => log.warn(`${agent}: ${message}`, { agent, ...fields }),
  };
}
