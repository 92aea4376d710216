package dev.scheduler.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Role;
import dev.scheduler.server.rig.Http;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonBodyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      poll     | null                               | the body must be a JSON object
      poll     | {'worker':'w'} {}                  | but more follows it
      poll     | {'worker':'w','running':['a'       | not valid JSON
      poll     | {'worker':'w','wiat':null}         | the nearest is wait
      poll     | {'worker':true}                    | worker must be text
      poll     | {'worker':'w','slots':1.5}         | slots must be a whole number
      poll     | {'worker':'w','slots':{'a':1}}     | slots must be a whole number
      poll     | {'worker':'w','slots':100001}      | slots must be from 0 to 100000
      poll     | {'worker':'w','running':'a'}       | running must be an array
      poll     | {'worker':'w','running':[null]}    | running must be an array with no null
      poll     | {'worker':'w','TYPES':[[]]}        | types must be text
      poll     | {'worker':'w','leaving':1}         | leaving must be true or false
      results  | {'results':{}}                     | results must be an array
      results  | {'results':[1]}                    | results must be a JSON object
      results  | {'results':[{'token':'t'}]}        | needs an outcome
      results  | {'results':[{'retry_after':5}]}    | retryAfter:
      schedule | {'startAt':null,'start_at':null}   | startAt is given twice
      schedule | {'every':'1h','task':[]}           | task must be a JSON object
      schedule | {'every':'1h','next':null}         | this is an entry of a list
      bulk     | {'dryRun':''}                      | dryRun must be true or false
      bulk     | {'filter':{'pool':'a','Pool':'b'}} | pool is given twice
      bulk     | {'filter':{'state':''}}            | state is empty
      bulk     | {'filter':{'state':[]}}            | state is empty
      bulk     | {'filter':''}                      | filter must be a JSON object
      patch    | {'paused':true,'paused':false}     | given only once
      patch    | {'a':{'b':{'c':{}}}}               | must be a plain value
      """)
  void aWrongBodyIsRefusedWithItsFieldAndCause(String kind, String body, String refusal) {
    assertThatThrownBy(() -> read(kind, body))
        .isInstanceOf(Problem.class)
        .hasMessageContaining(refusal);
  }

  @Test
  void aPollIsReadInTheFormsThatPeopleSend() {
    String body =
        "\uFEFF{'Worker':7,'slots':1,'SLOTS':' 3','running':null,'_wait':'1.5s','sequence':'9','types':['a',1],'leaving':'True'}";
    assertThat(read("poll", body))
        .isEqualTo(new Poll("7", 3, Set.of(), 1_500, 9L, Set.of("a", "1"), true, null, 0));
  }

  @Test
  void inAWorkersBodyTheLastOfARepeatedFieldCounts() {
    String body = "{'results':[],'results':[{'token':'a','token':'b','outcome':'failed'}]}";
    assertThat(results(bytes(body)).results())
        .extracting(WorkerBodies.Reported::token)
        .containsExactly("b");
  }

  @Test
  void aFiltersStateIsTextOrAnArray() {
    assertThat(read("bulk", "{'filter':{'state':['dead','expired'],'ordering_key':4,'to':null}}"))
        .isEqualTo(Map.of("state", "dead,expired", "orderingKey", "4"));
    assertThat(read("bulk", "{'filter':{'state':'dead'}}")).isEqualTo(Map.of("state", "dead"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'z': 1.10, 'Token' : [1E400,-0.0],'z':null}",
        "'é\\u00e9\\ud83d'",
        "0.10",
        "''",
        "false"
      })
  void aResultIsKeptAsItWasWritten(String result) {
    String body = "{'results':[{'result':%s,'token':'%s','outcome':'succeeded','retryAfter':''}]}";
    String token = new Token(0, new TaskKey("t", "", "a"), 1).text();
    assertThat(
            results(bytes(body.formatted(result, token)))
                .results()
                .get(0)
                .result()
                .outcome()
                .result()
                .text())
        .isEqualTo(Http.json(result));
  }

  private static Object read(String kind, String text) {
    byte[] body = bytes(text);
    return switch (kind) {
      case "poll" -> WorkerBodies.readPoll(body, 1).poll();
      case "results" -> results(body);
      case "bulk" -> Filters.fields(JsonBody.read(body, ListRoutes.BulkJson.class).filter());
      case "patch" -> JsonBody.read(body, BodyValues.Patch.class);
      default ->
          JsonBody.read(body, ScheduleBody.class)
              .toSave(new ScheduleKey("t", "s"), false, new FormatGate(2), 0);
    };
  }

  private static byte[] bytes(String text) {
    return Http.json(text).getBytes(UTF_8);
  }

  private static WorkerBodies.Results results(byte[] body) {
    return WorkerBodies.readResults(body, 1, new Caller("", Role.ADMIN, Caller.ALL, Caller.ALL));
  }
}
