package dev.scheduler.server.http;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.query.TenantCall;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Edits;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.SettingsChange;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.settings.TenantRules;
import dev.scheduler.core.settings.TenantSettings;
import dev.scheduler.server.access.Need;
import dev.scheduler.server.tenant.TenantChanges;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists, reads, changes and erases tenants. */
record TenantRoutes(
    Directory directory,
    TenantChanges changes,
    Supplier<CompletableFuture<OptionalLong>> topicsStayMs,
    Clock clock) {
  private static final String ONE = "/v1/tenants/{tenant}";
  private static final List<String> DRY_RUN = List.of("dryRun");
  private static final long KAFKA_WAIT_MS = 2_000;

  /** What a reply has beside the settings, so that it can be sent back as it is. */
  private static final Set<String> SHOWN_ONLY =
      Set.of("name", "open", "ready", "running", "erasure");

  record TenantJson(
      String name,
      boolean blocked,
      boolean paused,
      @Nullable Long maxOpen,
      @Nullable String submitRate,
      @Nullable List<String> pools,
      @JsonInclude(NON_NULL) @Nullable String owner,
      @JsonUnwrapped TenantCall.Counts counts,
      @JsonInclude(NON_NULL) @Nullable ErasureJson erasure) {}

  /**
   * The time for the topics is null if they keep records for ever. It is absent if Kafka does not
   * say, and moves on while the erasure runs.
   */
  record ErasureJson(
      String state,
      String beganAt,
      @Nullable String doneAt,
      @JsonInclude(NON_NULL) @Nullable Bytes topicsClearAt) {}

  record TenantPage(List<TenantJson> tenants, @Nullable String cursor) {}

  List<Route> routes() {
    return List.of(
        new Route(Need.OBSERVE, "GET", "/v1/tenants", List.of("limit", "cursor"), this::list),
        Route.of(
            Need.OBSERVE,
            "GET",
            ONE,
            exchange -> show(200, name(exchange), directory.tenants().rules())),
        new Route(Need.ADMINISTER, "PATCH", ONE, DRY_RUN, exchange -> change(exchange, false)),
        // For clients that cannot send PATCH.
        new Route(Need.ADMINISTER, "POST", ONE, DRY_RUN, exchange -> change(exchange, false)),
        new Route(Need.ADMINISTER, "PUT", ONE, DRY_RUN, exchange -> change(exchange, true)),
        Route.of(Need.ADMINISTER, "DELETE", ONE, this::erase));
  }

  /** Lists those that have settings or open tasks. */
  private CompletableFuture<Reply> list(Exchange exchange) {
    String from = Paging.cursor(exchange.query().get("cursor"), Bytes::text).orElse("");
    int limit = Paging.limit(exchange);
    TenantRules rules = directory.tenants().rules();
    return count(from, limit + 1)
        .thenCompose(
            counts -> {
              List<String> names =
                  Stream.concat(counts.keySet().stream(), rules.names())
                      .filter(name -> name.compareTo(from) >= 0)
                      .distinct()
                      .sorted()
                      .limit(limit + 1L)
                      .toList();
              return json(names.stream().limit(limit).toList(), rules, counts)
                  .thenApply(
                      page ->
                          Reply.json(
                              200,
                              new TenantPage(
                                  page,
                                  names.size() > limit
                                      ? Paging.text(Bytes.utf8(names.get(limit)))
                                      : null)));
            });
  }

  private CompletableFuture<Reply> change(Exchange exchange, boolean whole) {
    String name = name(exchange);
    Problem.requireFormatTwo(directory.format(), "the settings of tenants");
    Map<String, @Nullable Object> body =
        new LinkedHashMap<>(JsonBody.read(exchange.body(), BodyValues.Patch.class).fields());
    if (whole) {
      body.keySet().removeAll(SHOWN_ONLY);
    }
    List<Edit> given = Problem.checking("", () -> Edits.ofTenant(name, body));
    boolean dryRun = exchange.flag("dryRun");
    String who = exchange.who();
    boolean unblocks = given.contains(new Edit(Section.TENANT, name, Field.BLOCKED, "false"));
    return changes
        .newest()
        .thenCompose(
            before -> {
              List<Edit> edits =
                  new ArrayList<>(whole ? Edits.clearing(Section.TENANT, name) : List.of());
              edits.addAll(given);
              TenantSettings.Erasure erasure = before.of(name).erasure();
              if (erasure != null && unblocks) {
                if (erasure.doneMs() == null) {
                  throw new Problem(
                      409,
                      "blocked: tenant "
                          + name
                          + " is being erased, and can be opened again once that is done");
                }
                edits.add(new Edit(Section.TENANT, name, Field.ERASURE_BEGAN, null));
              }
              if (!StoredSettings.fit(StoredSettings.OF_TENANTS, before.stored().with(edits))) {
                throw tooMany();
              }
              return dryRun
                  ? show(
                      200,
                      name,
                      new TenantRules(
                          before
                              .stored()
                              .after(new SettingsChange(StoredSettings.OF_TENANTS, 0, who, edits))))
                  : make(200, name, who, edits);
            });
  }

  /** Asking again changes nothing. */
  private CompletableFuture<Reply> erase(Exchange exchange) {
    String name = name(exchange);
    if (name.equals(Section.EACH)) {
      throw Problem.badRequest(
          "* stands for the defaults, and cannot be erased; PUT {} clears them");
    }
    String who = exchange.who();
    return changes
        .newest()
        .thenCompose(
            before ->
                before.erased(name)
                    ? show(202, name, before)
                    : make(
                        202,
                        name,
                        who,
                        List.of(
                            new Edit(Section.TENANT, name, Field.BLOCKED, "true"),
                            new Edit(
                                Section.TENANT,
                                name,
                                Field.ERASURE_BEGAN,
                                String.valueOf(clock.millis())))));
  }

  private CompletableFuture<Reply> make(int status, String name, String who, List<Edit> edits) {
    return changes
        .make(who, edits)
        .thenCompose(
            after -> {
              if (!StoredSettings.fit(StoredSettings.OF_TENANTS, after.stored().with(edits))) {
                throw tooMany();
              }
              return show(status, name, after);
            });
  }

  private CompletableFuture<Reply> show(int status, String name, TenantRules rules) {
    return (name.equals(Section.EACH)
            ? completedFuture(Map.<String, TenantCall.Counts>of())
            : count(name, 1))
        .thenCompose(counts -> json(List.of(name), rules, counts))
        .thenApply(one -> Reply.json(status, one.get(0)));
  }

  private CompletableFuture<Map<String, TenantCall.Counts>> count(String from, int tenants) {
    Problem.requireFormatTwo(directory.format(), "the counts of tenants");
    Partitions partitions = directory.patientPartitions();
    return Futures.each(
            partitions.all(), id -> partitions.call(id, null, new TenantCall.Count(from, tenants)))
        .thenApply(
            all ->
                all.stream()
                    .flatMap(some -> some.entrySet().stream())
                    .collect(
                        Collectors.toMap(
                            Map.Entry::getKey, Map.Entry::getValue, TenantCall.Counts::plus)));
  }

  private CompletableFuture<List<TenantJson>> json(
      List<String> names, TenantRules rules, Map<String, TenantCall.Counts> counts) {
    CompletableFuture<Optional<OptionalLong>> stay =
        names.stream().noneMatch(rules::erased)
            ? completedFuture(Optional.empty())
            : topicsStayMs
                .get()
                .orTimeout(KAFKA_WAIT_MS, TimeUnit.MILLISECONDS)
                .handle((ms, error) -> Optional.ofNullable(ms));
    return stay.thenApply(
        stayMs ->
            names.stream()
                .map(
                    name -> {
                      TenantSettings settings = rules.of(name);
                      return new TenantJson(
                          name,
                          settings.blocked(),
                          settings.paused(),
                          settings.maxOpen(),
                          Objects.toString(settings.submitRate(), null),
                          settings.pools(),
                          settings.owner(),
                          counts.getOrDefault(name, TenantCall.Counts.NONE),
                          settings.erasure() == null ? null : json(settings.erasure(), stayMs));
                    })
                .toList());
  }

  private ErasureJson json(TenantSettings.Erasure erasure, Optional<OptionalLong> stay) {
    Long doneMs = erasure.doneMs();
    return new ErasureJson(
        doneMs == null ? "running" : "done",
        Times.format(erasure.beganMs()),
        doneMs == null ? null : Times.format(doneMs),
        stay.map(
                ms ->
                    Bytes.utf8(
                        ms.isEmpty()
                            ? "null"
                            : '"'
                                + Times.format(
                                    requireNonNullElse(doneMs, clock.millis()) + ms.getAsLong())
                                + '"'))
            .orElse(null));
  }

  private static String name(Exchange exchange) {
    String name = exchange.path("tenant");
    return name.equals(Section.EACH)
        ? name
        : Problem.checking("tenant", () -> Names.checkName("tenant", name));
  }

  private static Problem tooMany() {
    return Problem.badRequest(
        "the tenants may have 50,000 values and 4 MiB together, so nothing was changed; put what is common under \"*\"");
  }
}
