package dev.scheduler.spring;

import dev.scheduler.client.Schedule;
import dev.scheduler.client.TaskType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The handlers and schedules that an application declares: by annotated methods, and by beans that
 * are a {@link TaskType} or a {@link Schedule}. A wrong declaration fails the start.
 */
final class Declarations implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final Map<String, TaskType<?, ?>> types = new TreeMap<>();
  private final Map<String, String> declaredBy = new HashMap<>();
  private final List<Schedule> schedules = new ArrayList<>();

  Declarations(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  Collection<TaskType<?, ?>> types() {
    return types.values();
  }

  List<Schedule> schedules() {
    return schedules;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String bean : beans.getBeanNamesForType(Object.class)) {
      Class<?> type =
          ScopedProxyUtils.isScopedTarget(bean)
              ? null
              : AutoProxyUtils.determineTargetClass(beans, bean);
      if (type != null && AnnotationUtils.isCandidateClass(type, TaskHandler.class)) {
        for (Method method :
            MethodIntrospector.selectMethods(
                type, (ReflectionUtils.MethodFilter) Declarations::isAnnotated)) {
          HandlerMethod handler = new HandlerMethod(method);
          add(handler.typeOn(beans, bean), handler.toString());
          handler
              .schedule(text -> String.valueOf(beans.resolveEmbeddedValue(text)))
              .ifPresent(schedule -> add(schedule, handler.toString()));
        }
      }
    }
    beans
        .getBeansOfType(TaskType.class)
        .forEach(
            (bean, type) -> {
              if (type.isHandled()) {
                add(type, "the bean " + bean);
              }
            });
    beans
        .getBeansOfType(Schedule.class)
        .forEach((bean, schedule) -> add(schedule, "the bean " + bean));
  }

  private void add(TaskType<?, ?> type, String source) {
    claim("the type " + type.name(), source);
    types.put(type.name(), type);
  }

  private void add(Schedule schedule, String source) {
    claim("the schedule " + schedule.tenant() + "/" + schedule.id(), source);
    schedules.add(schedule);
  }

  private void claim(String what, String source) {
    String earlier = declaredBy.putIfAbsent(what, source);
    if (earlier != null) {
      throw new IllegalStateException(
          what + " is declared twice: by " + earlier + " and by " + source);
    }
  }

  private static boolean isAnnotated(Method method) {
    return AnnotatedElementUtils.hasAnnotation(method, TaskHandler.class)
        || AnnotatedElementUtils.hasAnnotation(method, Recurring.class);
  }
}
