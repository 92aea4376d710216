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

/** A logger that throws must not cost a task its report, so its message goes to standard error. */
export function guarded(logger: Logger): Logger {
  const log = (level: keyof Logger) => (message: string) => {
    try {
      logger[level](message);
    } catch {
      standardError[level](message);
    }
  };
  return { info: log("info"), warn: log("warn"), error: log("error") };
}
