package dev.scheduler.spring;

import dev.scheduler.client.Attempt;
import dev.scheduler.client.TaskType;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.Map;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * Gives the type that a {@link TaskHandler} declares, from a reference to its method. So the
 * compiler checks the payload and the result wherever it is submitted.
 *
 * <pre>{@code
 * client.submit(taskType(Mail::welcome), signup);
 * attempt.map("pay", taskType(Payroll::pay), parts);
 * }</pre>
 */
@SuppressWarnings(
    "FunctionalInterfaceClash") // They take method references, which are not ambiguous.
public final class TaskTypes {
  private static final Map<Class<?>, TaskType<?, ?>> BY_REFERENCE =
      new ConcurrentReferenceHashMap<>();

  /** A method that takes a payload. */
  @FunctionalInterface
  public interface Work<B, P, R> extends Serializable {
    R run(B bean, P payload) throws Exception;
  }

  /** The same with no result. */
  @FunctionalInterface
  public interface Job<B, P> extends Serializable {
    void run(B bean, P payload) throws Exception;
  }

  /** A method that takes its attempt and a payload. */
  @FunctionalInterface
  public interface FlowWork<B, P, R> extends Serializable {
    R run(B bean, Attempt attempt, P payload) throws Exception;
  }

  /** The same with no result. */
  @FunctionalInterface
  public interface FlowJob<B, P> extends Serializable {
    void run(B bean, Attempt attempt, P payload) throws Exception;
  }

  /** A method that takes nothing. */
  @FunctionalInterface
  public interface BareWork<B, R> extends Serializable {
    R run(B bean) throws Exception;
  }

  /** The same with no result. */
  @FunctionalInterface
  public interface BareJob<B> extends Serializable {
    void run(B bean) throws Exception;
  }

  private TaskTypes() {}

  public static <B, P, R> TaskType<P, R> taskType(Work<B, P, R> method) {
    return of(method);
  }

  public static <B, P> TaskType<P, Void> taskType(Job<B, P> method) {
    return of(method);
  }

  public static <B, P, R> TaskType<P, R> taskType(FlowWork<B, P, R> method) {
    return of(method);
  }

  public static <B, P> TaskType<P, Void> taskType(FlowJob<B, P> method) {
    return of(method);
  }

  public static <B, R> TaskType<Void, R> taskType(BareWork<B, R> method) {
    return of(method);
  }

  public static <B> TaskType<Void, Void> taskType(BareJob<B> method) {
    return of(method);
  }

  @SuppressWarnings("unchecked") // The reference's interface has the method's own types.
  private static <P, R> TaskType<P, R> of(Serializable reference) {
    return (TaskType<P, R>)
        BY_REFERENCE.computeIfAbsent(
            reference.getClass(), any -> new HandlerMethod(method(reference)).type());
  }

  /** The serialized form of a reference is the one place that names its method. */
  private static Method method(Serializable reference) {
    try {
      Method writeReplace = reference.getClass().getDeclaredMethod("writeReplace");
      writeReplace.setAccessible(true);
      SerializedLambda target = (SerializedLambda) writeReplace.invoke(reference);
      ClassLoader loader = reference.getClass().getClassLoader();
      return Class.forName(target.getImplClass().replace('/', '.'), false, loader)
          .getDeclaredMethod(
              target.getImplMethodName(),
              MethodType.fromMethodDescriptorString(target.getImplMethodSignature(), loader)
                  .parameterArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "taskType takes a method reference, such as Mail::welcome", e);
    }
  }
}
