export { type SubmittedTask, TestScheduler, type TestSchedulerOptions } from "./test-scheduler.js";
