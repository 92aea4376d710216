FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B -Dquick -DskipTests package

# An instance and the client commands. It has no local servers, so `dev` and `infra` do not run here.
FROM eclipse-temurin:17-jre
RUN apt-get update \
  && apt-get install -y --no-install-recommends curl \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/bin/scheduler /opt/scheduler/bin/
COPY --from=build /src/scheduler-server/target/lib/*.jar /opt/scheduler/lib/
# Jars that are mounted or copied here, such as a Kafka login module, join the class path.
RUN mkdir /opt/scheduler/plugins
ENV PATH=/opt/scheduler/bin:$PATH \
  JAVA_OPTS=-XX:MaxRAMPercentage=70 \
  SCHEDULER_CLASSPATH=/opt/scheduler/plugins \
  SCHEDULER_HOST=0.0.0.0 \
  SCHEDULER_CLUSTER_PORT=2551
USER 10001:10001
EXPOSE 8080 2551
ENTRYPOINT ["scheduler"]
CMD ["server"]
