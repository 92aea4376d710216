import assert from "node:assert/strict";
import { test } from "node:test";
import * as api from "@opentelemetry/api";
import * as otel from "@opentelemetry/sdk-trace-node";
import { Client, openTelemetry, task } from "scheduler-sdk";
import { MockService } from "./support/mock-service.js";
import { startWorker } from "./support/workers.js";

const TRACE = "0af7651916cd43dd8448eb211c80319c";
const traceparent = `00-${TRACE}-b7ad6b7169203331-01`;
const next = task("next");

function submittedTraces(mock: MockService): unknown[] {
  return mock.calls
    .filter((call) => call.path === "/v1/tasks")
    .map((call) => (JSON.parse(call.text) as { traceparent?: string }[])[0]?.traceparent);
}

test("a submit within a handler carries its task's trace, through any client", async (t) => {
  const mock = await MockService.start(t);
  const client = new Client({ url: mock.url });
  const first = task("first", async (ctx) => {
    await next.submit();
    await client.submit(next);
    return ctx.traceparent;
  });
  await startWorker(t, mock, [first]);

  const { result } = await mock.endOf(mock.give("first", "null", { traceparent }));
  await client.submit(next);

  assert.equal(result, traceparent);
  assert.deepEqual(submittedTraces(mock), [traceparent, traceparent, undefined]);
});

test("with OpenTelemetry, an attempt has a span that its submits descend from", async (t) => {
  const exporter = new otel.InMemorySpanExporter();
  const spanProcessors = [new otel.SimpleSpanProcessor(exporter)];
  new otel.NodeTracerProvider({ spanProcessors }).register();
  const mock = await MockService.start(t);
  const first = task("first", async () => {
    await next.submit();
    throw new Error("broken");
  });
  await startWorker(t, mock, [first], { tracing: openTelemetry(api) });

  await mock.endOf(mock.give("first", "null", { traceparent }));

  const [span] = exporter.getFinishedSpans();
  assert.equal(span?.name, "first");
  assert.equal(span.kind, api.SpanKind.CONSUMER);
  assert.equal(span.parentSpanContext?.spanId, "b7ad6b7169203331");
  assert.deepEqual(span.status, { code: api.SpanStatusCode.ERROR, message: "Error: broken" });
  assert.deepEqual(submittedTraces(mock), [`00-${TRACE}-${span.spanContext().spanId}-01`]);
});
