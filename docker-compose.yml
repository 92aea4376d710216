# A whole service on one machine, for trying it out. docs/deploying.md describes it.
# It has no tokens, so its ports are published on loopback only.
name: scheduler

services:
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 2m

  cassandra:
    image: cassandra:5.0
    environment:
      MAX_HEAP_SIZE: 1G
    # One node has no other copy, so it must sync each write before it confirms it.
    command:
      - bash
      - -c
      - >-
        sed -i -e 's/^commitlog_sync: .*/commitlog_sync: batch/' -e '/^commitlog_sync_period/d'
        /etc/cassandra/cassandra.yaml && exec docker-entrypoint.sh cassandra -f
    volumes: ["cassandra:/var/lib/cassandra"]
    healthcheck:
      test: [CMD, cqlsh, -e, SELECT now() FROM system.local]
      interval: 15s
      timeout: 15s
      start_period: 3m

  instance:
    build: .
    environment:
      SCHEDULER_KAFKA: kafka:19092
      SCHEDULER_CASSANDRA: cassandra
      SCHEDULER_INSECURE: "true"
      JAVA_OPTS: -Xmx512m
    deploy:
      replicas: 2
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      kafka: {condition: service_healthy}
      cassandra: {condition: service_healthy}
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/health/ready"]
      interval: 5s
      start_period: 2m

  balancer:
    image: haproxy:3.0-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./compose/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    depends_on:
      instance: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8080/health/ready"]
      interval: 5s
      start_period: 30s

  worker:
    build: .
    command: [worker, --slots, "4", --exec, "cat; echo"]
    environment:
      SCHEDULER_URL: http://balancer:8080
      JAVA_OPTS: -Xmx128m
    restart: unless-stopped
    stop_grace_period: 40s
    depends_on:
      balancer: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/ready"]
      interval: 15s

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/scheduler.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./compose/grafana-datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./monitoring/grafana-dashboard.json:/etc/grafana/scheduler.json:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]
      interval: 15s

volumes:
  kafka:
  cassandra:
  prometheus:
  grafana:
