import type { Context } from "./attempt/context.js";
import type { AttemptEnd } from "./attempt/report.js";

/** Joins tasks to a tracing library. Without one, a handler's submits carry its task's trace. */
export interface Tracing {
  /** The W3C trace context of the span that is active, for a submit to carry. */
  traceparent(): string | undefined;
  /** Calls `run` once, within a span of the attempt, and waits for it. */
  around(context: Context, run: () => Promise<AttemptEnd>): Promise<unknown>;
}

interface SpanIds {
  traceId: string;
  spanId: string;
  traceFlags: number;
  isRemote?: boolean;
}

interface Span {
  setAttribute(key: string, value: string | number): unknown;
  setStatus(status: { code: number; message?: string }): unknown;
  end(): void;
}

/** The part of `@opentelemetry/api` that is used. It is passed in, so that it is no dependency. */
export interface OpenTelemetryApi<C> {
  ROOT_CONTEXT: C;
  context: { active(): C };
  trace: {
    getSpanContext(context: C): SpanIds | undefined;
    setSpanContext(context: C, ids: SpanIds): C;
    getTracer(name: string): {
      startActiveSpan(
        name: string,
        options: { kind: number },
        parent: C,
        work: (span: Span) => Promise<void>,
      ): unknown;
    };
  };
}

const CONSUMER_KIND = 4;
const ERROR_STATUS = 2;

/** Gives each attempt a span under its submitter's. Pass it the module `@opentelemetry/api`. */
export function openTelemetry<C>(api: OpenTelemetryApi<C>): Tracing {
  const tracer = api.trace.getTracer("scheduler-sdk");
  return {
    traceparent() {
      const ids = api.trace.getSpanContext(api.context.active());
      if (!ids || /^0+$/.test(ids.traceId)) return undefined;
      return `00-${ids.traceId}-${ids.spanId}-${ids.traceFlags.toString(16).padStart(2, "0")}`;
    },
    async around(context, run) {
      const [, traceId, spanId, flags] = context.traceparent?.split("-") ?? [];
      const parent =
        traceId && spanId && flags
          ? api.trace.setSpanContext(api.ROOT_CONTEXT, {
              traceId,
              spanId,
              traceFlags: parseInt(flags, 16),
              isRemote: true,
            })
          : api.ROOT_CONTEXT;
      await tracer.startActiveSpan(context.type, { kind: CONSUMER_KIND }, parent, async (span) => {
        span.setAttribute("scheduler.task.id", context.id);
        span.setAttribute("scheduler.tenant", context.tenant);
        span.setAttribute("scheduler.attempt", context.attempt);
        const { outcome, error } = await run();
        span.setAttribute("scheduler.outcome", outcome);
        if (outcome === "failed" || outcome === "fatal") {
          span.setStatus({ code: ERROR_STATUS, message: error });
        }
        span.end();
      });
    },
  };
}
