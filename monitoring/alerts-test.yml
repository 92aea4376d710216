# Tests of the alert rules. Run: promtool test rules monitoring/alerts-test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: all instances vanish from service discovery
    interval: 1m
    input_series:
      - {series: 'up{job="scheduler", instance="a"}', values: 1 1 1 stale}
      - {series: 'up{job="scheduler", instance="b"}', values: 1 1 1 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: SchedulerAllInstancesDown, exp_alerts: []}
      - {eval_time: 6m, alertname: SchedulerInstanceDown, exp_alerts: []}
      - eval_time: 6m
        alertname: SchedulerAllInstancesDown
        exp_alerts:
          - exp_labels: {job: scheduler, severity: critical}
            exp_annotations: {summary: "No instance can be scraped. If none is running, no task starts."}

  - name: the only instance is listed but does not answer
    interval: 1m
    input_series:
      - {series: 'up{job="scheduler", instance="a"}', values: 1 0x10}
    alert_rule_test:
      - eval_time: 4m
        alertname: SchedulerAllInstancesDown
        exp_alerts:
          - exp_labels: {job: scheduler, severity: critical}
            exp_annotations: {summary: "No instance can be scraped. If none is running, no task starts."}

  - name: one of two instances does not answer
    interval: 1m
    input_series:
      - {series: 'up{job="scheduler", instance="a"}', values: 1 0x10}
      - {series: 'up{job="scheduler", instance="b"}', values: 1x11}
    alert_rule_test:
      - {eval_time: 4m, alertname: SchedulerAllInstancesDown, exp_alerts: []}
      - eval_time: 4m
        alertname: SchedulerInstanceDown
        exp_alerts:
          - exp_labels: {job: scheduler, severity: warning, instance: a}
            exp_annotations: {summary: "a cannot be scraped. Run: scheduler cluster"}

  - name: a new instance replaces the only one
    interval: 1m
    input_series:
      - {series: 'up{job="scheduler", instance="a"}', values: 1 1 stale}
      - {series: 'up{job="scheduler", instance="b"}', values: _ _ _ 1x10}
    alert_rule_test:
      - {eval_time: 2m, alertname: SchedulerAllInstancesDown, exp_alerts: []}
      - {eval_time: 5m, alertname: SchedulerAllInstancesDown, exp_alerts: []}

  - name: findings alert by their weight, and a pause does not
    interval: 1m
    input_series:
      - {series: 'scheduler_findings{job="scheduler", instance="a", cause="kafka-unreachable"}', values: 1x10}
      - {series: 'scheduler_findings{job="scheduler", instance="a", cause="clock-skew"}', values: 1x10}
      - {series: 'scheduler_findings{job="scheduler", instance="a", cause="paused"}', values: 1x10}
    alert_rule_test:
      - eval_time: 2m
        alertname: SchedulerServerUnreachable
        exp_alerts:
          - exp_labels: {job: scheduler, severity: critical, cause: kafka-unreachable}
            exp_annotations: {summary: "kafka-unreachable. Run: scheduler doctor"}
      - {eval_time: 2m, alertname: SchedulerDegraded, exp_alerts: []}
      - eval_time: 6m
        alertname: SchedulerDegraded
        exp_alerts:
          - exp_labels: {job: scheduler, severity: warning, cause: clock-skew}
            exp_annotations: {summary: "The diagnosis finds clock-skew. Run: scheduler doctor"}

  - name: a pool has due tasks and no workers
    interval: 1m
    input_series:
      - {series: 'scheduler_desired_slots{job="scheduler", instance="a", pool="pdf"}', values: 3x10}
      - {series: 'scheduler_slots{job="scheduler", instance="a", pool="pdf"}', values: 0x10}
      - {series: 'scheduler_desired_slots{job="scheduler", instance="a", pool="idle"}', values: 0x10}
      - {series: 'scheduler_slots{job="scheduler", instance="a", pool="idle"}', values: 0x10}
      - {series: 'scheduler_oldest_ready_seconds{job="scheduler", instance="a", pool="pdf"}', values: 900x10}
    alert_rule_test:
      - eval_time: 2m
        alertname: SchedulerPoolHasNoWorkers
        exp_alerts:
          - exp_labels: {job: scheduler, severity: critical, pool: pdf}
            exp_annotations: {summary: "Pool pdf has due tasks and no workers."}
      - eval_time: 6m
        alertname: SchedulerTaskWaitsLong
        exp_alerts:
          - exp_labels: {job: scheduler, severity: warning, pool: pdf}
            exp_annotations: {summary: "A task of pool pdf has been due for 15m 0s. Run: scheduler doctor"}

  - name: half of one pool's tasks start late, and few of another's
    interval: 1m
    input_series:
      - {series: 'scheduler_tasks_started_total{job="scheduler", instance="a", pool="pdf", on_time="false"}', values: 0+60x30}
      - {series: 'scheduler_tasks_started_total{job="scheduler", instance="a", pool="pdf", on_time="true"}', values: 0+60x30}
      - {series: 'scheduler_tasks_started_total{job="scheduler", instance="a", pool="mail", on_time="false"}', values: 0+1x30}
      - {series: 'scheduler_tasks_started_total{job="scheduler", instance="a", pool="mail", on_time="true"}', values: 0+60x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: SchedulerTasksStartLate
        exp_alerts:
          - exp_labels: {job: scheduler, severity: warning, pool: pdf}
            exp_annotations: {summary: "50% of the tasks of pool pdf start late. Run: scheduler doctor"}

  - name: counters that should stay at zero rise once
    interval: 1m
    input_series:
      - {series: 'scheduler_tasks_finished_total{job="scheduler", instance="a", state="dead"}', values: 0 0 0 1x60}
      - {series: 'scheduler_records_expired_total{job="scheduler", instance="a"}', values: 0 0 0 5x60}
      - {series: 'scheduler_actor_escalations_total{job="scheduler", instance="a"}', values: 0 0 0 1x60}
      - {series: 'scheduler_sweeper_repairs_total{job="scheduler", instance="a"}', values: 0 0 0 1x60}
    alert_rule_test:
      - {eval_time: 2m, alertname: SchedulerTasksDie, exp_alerts: []}
      - eval_time: 5m
        alertname: SchedulerTasksDie
        exp_alerts:
          - exp_labels: {job: scheduler, severity: warning}
            exp_annotations: {summary: "Tasks have died. Run: scheduler failures"}
      - eval_time: 5m
        alertname: SchedulerTasksMayBeLost
        exp_alerts:
          - exp_labels: {job: scheduler, severity: critical, instance: a}
            exp_annotations: {summary: "Records expired unread, or stored rows are damaged. Run: scheduler events"}
      - eval_time: 5m
        alertname: SchedulerActorsFail
        exp_alerts:
          - exp_labels: {job: scheduler, severity: critical, instance: a}
            exp_annotations: {summary: "An actor on a keeps failing. Its log has the cause."}
      - {eval_time: 40m, alertname: SchedulerSweeperRepairs, exp_alerts: []}

  - name: the Sweeper keeps repairing
    interval: 1m
    input_series:
      - {series: 'scheduler_sweeper_repairs_total{job="scheduler", instance="a"}', values: 0+1x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: SchedulerSweeperRepairs
        exp_alerts:
          - exp_labels: {job: scheduler, severity: warning, instance: a}
            exp_annotations: {summary: "Messages or index entries keep getting lost on a. Run: scheduler events"}
