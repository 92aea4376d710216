package dev.scheduler.spring;

import dev.scheduler.client.Attempt;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.TaskType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads what a method's annotations declare, and calls the method for an attempt. */
record HandlerMethod(Method method) {
  /** The type, with no handler. */
  TaskType<Object, Object> type() {
    TaskHandler declared = AnnotatedElementUtils.findMergedAnnotation(method, TaskHandler.class);
    if (declared == null) {
      throw new IllegalArgumentException(this + " has no @TaskHandler");
    }
    int payloadAt = takesAttempt() ? 1 : 0;
    if (method.getParameterCount() > payloadAt + 1
        || (method.getParameterCount() == 2 && method.getParameterTypes()[1] == Attempt.class)) {
      throw new IllegalArgumentException(
          this + " may take an Attempt and then one payload, and nothing else");
    }
    if (Future.class.isAssignableFrom(method.getReturnType())
        || CompletionStage.class.isAssignableFrom(method.getReturnType())
        || method.getReturnType().getName().startsWith("reactor.")) {
      throw new IllegalArgumentException(
          this
              + " would succeed before its work is done; wait for the work, and return its result");
    }
    Type payload =
        method.getParameterCount() > payloadAt
            ? method.getGenericParameterTypes()[payloadAt]
            : Void.class;
    Type result = method.getReturnType() == void.class ? Void.class : method.getGenericReturnType();
    try {
      return TaskType.reflected(declared.value(), payload, result)
          .pool(declared.pool())
          .defaults(
              task -> {
                if (declared.maxAttempts() != 0) {
                  task.maxAttempts(declared.maxAttempts());
                }
                if (!declared.backoff().isEmpty()) {
                  task.backoff(duration(declared.backoff()));
                }
                if (!declared.timeout().isEmpty()) {
                  task.timeout(duration(declared.timeout()));
                }
              });
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(this + ": " + e.getMessage(), e);
    }
  }

  /** The type with a handler that calls the bean through its proxy, so that its advice applies. */
  TaskType<Object, Object> typeOn(BeanFactory beans, String bean) {
    Method invocable = AopUtils.selectInvocableMethod(method, beans.getType(bean));
    ReflectionUtils.makeAccessible(invocable);
    return type()
        .handledBy(
            (attempt, payload) -> {
              Object[] arguments =
                  takesAttempt() ? new Object[] {attempt, payload} : new Object[] {payload};
              try {
                return invocable.invoke(
                    beans.getBean(bean), Arrays.copyOf(arguments, method.getParameterCount()));
              } catch (InvocationTargetException e) {
                ReflectionUtils.rethrowException(e.getTargetException());
                throw e;
              }
            });
  }

  Optional<Schedule> schedule(UnaryOperator<String> resolve) {
    Recurring recurring = AnnotatedElementUtils.findMergedAnnotation(method, Recurring.class);
    if (recurring == null) {
      return Optional.empty();
    }
    TaskType<Object, Object> type = type();
    String id = recurring.id().isEmpty() ? type.name() : resolve.apply(recurring.id());
    String cron = resolve.apply(recurring.cron());
    String every = resolve.apply(recurring.every());
    if (cron.isEmpty() == every.isEmpty()) {
      throw new IllegalArgumentException(this + ": @Recurring needs cron or every, and not both");
    }
    try {
      Schedule schedule =
          cron.isEmpty()
              ? Schedule.every(id, duration(every), type.task())
              : Schedule.cron(id, cron, type.task())
                  .zone(ZoneId.of(resolve.apply(recurring.zone())));
      return Optional.of(schedule.overlap(recurring.overlap()).missed(recurring.missed()));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new IllegalArgumentException(this + ": " + e.getMessage(), e);
    }
  }

  @Override
  public String toString() {
    return ClassUtils.getQualifiedMethodName(method);
  }

  private boolean takesAttempt() {
    return method.getParameterCount() > 0 && method.getParameterTypes()[0] == Attempt.class;
  }

  private static Duration duration(String text) {
    if (text.strip().matches("\\d+")) {
      throw new IllegalArgumentException("the duration " + text + " needs a unit, as in 30s");
    }
    return DurationStyle.detectAndParse(text.strip());
  }
}
