/// <reference types="node" preserve="true" />
export { type SubmittedTask, TestScheduler, type TestSchedulerOptions } from "./test-scheduler.js";
