<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <!-- Control characters are masked, so that no user's text can forge a line. -->
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSS'Z'",UTC} %-5level %logger{0} %replace(%replace(%msg %kvp){'\p{Cc}', ' '}){' $', ''}%n</pattern>
    </encoder>
  </appender>

  <logger name="dev.scheduler" level="${SCHEDULER_LOG_LEVEL:-INFO}"/>
  <!-- They warn at every try while their server is away, which the instance reports itself. -->
  <logger name="org.apache.kafka" level="ERROR"/>
  <logger name="com.datastax" level="ERROR"/>
  <logger name="akka.stream.Materializer" level="ERROR"/>

  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
