package dev.scheduler.spring;

import dev.scheduler.client.Schedule;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a {@link TaskHandler} on a schedule, once for all copies of the application. The schedule is
 * saved at each start, and stays in the service if the annotation goes. Values may be {@code
 * ${properties}}.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Recurring {
  /** A cron expression. Give this or {@link #every}. */
  String cron() default "";

  /** An interval, such as {@code 15m}. */
  String every() default "";

  /** The zone of the cron expression. */
  String zone() default "UTC";

  /** The schedule's id, which by default is the type's name. */
  String id() default "";

  Schedule.Overlap overlap() default Schedule.Overlap.SKIP;

  Schedule.Missed missed() default Schedule.Missed.LATEST;
}
