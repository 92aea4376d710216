# Turns everything on. The tests render it.
kafka: kafka-0.kafka:9092,kafka-1.kafka:9092
cassandra: cassandra-headless:9042
config: |
  scheduler.keep-finished = 2d
secrets:
  config: scheduler-config
  clusterTls: scheduler-cluster-tls
  tls: scheduler-tls
monitoring:
  serviceMonitor: true
  alerts: true
  tokenSecret: scheduler-viewer
prometheusUrl: http://prometheus-operated:9090
workers:
  Web_Hooks:
    args: [worker, --pool, Web_Hooks, --slots, "32", --forward-to, "http://hooks:3000/tasks"]
    slots: 32
    tokenSecret: hooks-token
    minReplicas: 0
    maxReplicas: 10
