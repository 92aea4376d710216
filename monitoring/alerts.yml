# Prometheus alert rules. docs/on-call.md goes from each to its cause and its cure.
groups:
  - name: scheduler
    rules:
      - alert: SchedulerInstanceDown
        expr: up{job="scheduler"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped. Run: scheduler cluster"

      # Where instances are found by DNS or in Kubernetes, one that is gone has no series at all, so
      # every other rule is silent.
      - alert: SchedulerAllInstancesDown
        expr: absent(up{job="scheduler"} == 1)
        for: 2m
        labels: {severity: critical, job: scheduler}
        annotations:
          summary: "No instance can be scraped. If none is running, no task starts."

      - alert: SchedulerServerUnreachable
        expr: max by (job, cause) (scheduler_findings{cause=~"(kafka|cassandra)-unreachable"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.cause }}. Run: scheduler doctor"

      # A pause is left out, since someone has asked for it.
      - alert: SchedulerDegraded
        expr: max by (job, cause) (scheduler_findings{cause!~".*-unreachable|paused"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The diagnosis finds {{ $labels.cause }}. Run: scheduler doctor"

      - alert: SchedulerPoolHasNoWorkers
        expr: sum by (job, pool) (scheduler_desired_slots) > 0 and sum by (job, pool) (scheduler_slots) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Pool {{ $labels.pool }} has due tasks and no workers."

      - alert: SchedulerTaskWaitsLong
        expr: max by (job, pool) (scheduler_oldest_ready_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A task of pool {{ $labels.pool }} has been due for {{ $value | humanizeDuration }}. Run: scheduler doctor"

      - alert: SchedulerTasksStartLate
        expr: >
          sum by (job, pool) (rate(scheduler_tasks_started_total{on_time="false"}[10m]))
          / sum by (job, pool) (rate(scheduler_tasks_started_total[10m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the tasks of pool {{ $labels.pool }} start late. Run: scheduler doctor"

      - alert: SchedulerTasksDie
        expr: sum by (job) (increase(scheduler_tasks_finished_total{state="dead"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Tasks have died. Run: scheduler failures"

      # The finding also covers a count that was there by an instance's first scrape.
      - alert: SchedulerTasksMayBeLost
        expr: >
          increase(scheduler_records_expired_total[1h]) > 0
          or increase(scheduler_damaged_rows_total[1h]) > 0
          or max_over_time(scheduler_findings{cause="records-expired"}[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Records expired unread, or stored rows are damaged. Run: scheduler events"

      - alert: SchedulerActorsFail
        expr: increase(scheduler_actor_escalations_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "An actor on {{ $labels.instance }} keeps failing. Its log has the cause."

      - alert: SchedulerSweeperRepairs
        expr: increase(scheduler_sweeper_repairs_total[15m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Messages or index entries keep getting lost on {{ $labels.instance }}. Run: scheduler events"
