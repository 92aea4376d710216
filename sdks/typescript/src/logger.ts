/** Where a worker's messages go. `console` fits, and so do most logging libraries. */
export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** Standard output is left to the application. */
export const standardError: Logger = {
  info: (message) => console.error(`scheduler: ${message}`),
  warn: (message) => console.error(`scheduler: warning: ${message}`),
  error: (message) => console.error(`scheduler: error: ${message}`),
};
