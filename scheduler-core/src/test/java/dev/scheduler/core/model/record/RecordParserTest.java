package dev.scheduler.core.model.record;

import static dev.scheduler.core.model.record.Records.json;
import static dev.scheduler.core.model.record.Records.parse;
import static dev.scheduler.core.model.record.Records.refusal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.TaskRecord.Op;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.TaskKey;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordParserTest {
  private static final String TRACE = "00-" + "1a".repeat(16) + "-" + "2b".repeat(8) + "-01";

  @Test
  void aTypeAloneGetsEveryDefault() throws Exception {
    assertThat(parse("{'type':'mail'}"))
        .isEqualTo(
            new TaskRecord(
                Op.SCHEDULE,
                null,
                "default",
                "",
                "mail",
                "default",
                0,
                Bytes.utf8("null"),
                null,
                null,
                RetryPolicy.DEFAULT,
                3_600_000,
                null,
                null,
                null,
                List.of(),
                false,
                ""));
  }

  @Test
  void everyFieldIsRead() throws Exception {
    String text =
        """
        {'op':'replace','id':'a/1','tenant':'shop','orderingKey':'cart 4','type':'mail','pool':'eu',
         'priority':-9,'payload':[1, 2],'runAt':'1970-01-01T00:00:01Z','timeout':'2s',
         'retry':{'maxAttempts':3,'backoff':'4s','maxBackoff':'5s'},'expireAfter':'6s',
         'revision':7,'traceparent':'%s'}
        """
            .formatted(TRACE);
    assertThat(parse(text))
        .isEqualTo(
            new TaskRecord(
                Op.REPLACE,
                "a/1",
                "shop",
                "cart 4",
                "mail",
                "eu",
                -9,
                Bytes.utf8("[1, 2]"),
                1_000L,
                null,
                new RetryPolicy(3, 4_000, 5_000),
                2_000,
                6_000L,
                7L,
                TRACE,
                List.of(),
                false,
                ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'EXPIRE_AFTER':'1m'                         | 'expireAfter':'1m'
      'Ordering-Key':'k'                          | 'orderingKey':'k'
      'Retry':{'max_attempts':'4'}                | 'retry':{'maxAttempts':4}
      'id':123456789012345678901234567890         | 'id':'123456789012345678901234567890'
      'tenant':8,'orderingKey':-3                 | 'tenant':'8','orderingKey':'-3'
      'priority':'-2','revision':'10'             | 'priority':-2,'revision':10
      'priority':2.0                              | 'priority':2
      'delay':0                                   | 'delay':'0s'
      'id':'','pool':null,'op':'','priority':''   | 'payload':null
      'retry':'','runAt':'','delay':'1s'          | 'retry':{'backoff':null},'delay':'1s'
      'op':'CANCEL','id':'a'                      | 'op':'cancel','id':'a'
      'retry':{'backoff':'3h'}                    | 'retry':{'backoff':'3h','maxBackoff':'3h'}
      'traceparent':'00-broken'                   | 'traceparent':null
      'traceparent':{'a':[1]},'id':'a'            | 'id':'a'
      """)
  void aLooseFormMeansTheSameAsTheCleanOne(String loose, String clean) throws Exception {
    assertThat(parse("{'type':'mail'," + loose + "}"))
        .isEqualTo(parse("{'type':'mail'," + clean + "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'tennant':'a'                               | unknown field "tennant"; the nearest known one is tenant
      'timeoutSeconds':5                          | the nearest known one is timeout
      'retry':{'attempts':2}                      | in retry; the nearest known one is retry.maxAttempts
      'maxAttempts':2                             | maxAttempts belongs in retry
      'retry':{'timeout':'1s'}                    | timeout belongs beside retry
      'retry':3                                   | retry: must be an object
      'retry':{'maxAttempts':-1}                  | retry.maxAttempts: must be a whole number from 1
      'retry':{'backoff':'1s','BACKOFF':'2s'}     | retry.backoff: is given twice
      'id':null,'ID':'a'                          | id: is given twice
      'id':1.5                                    | id: must be a string, or a whole number
      'id':'a\\nb'                                | id: "a\\nb" contains the control character
      'orderingKey':'\\ud83d'                     | orderingKey: "\\ud83d" contains a lone surrogate
      'pool':'a b'                                | pool: "a b" contains the character " "
      'tenant':['a']                              | not an array
      'priority':10                               | priority: must be a whole number from -9 to 9
      'priority':0.5                              | priority: must be a whole number
      'revision':9223372036854775808              | revision: must be a whole number
      'runAt':1.9e9                               | runAt:
      'runAt':1900000000000                       | is a bare number
      'timeout':30                                | timeout: "30" has a bare number
      'timeout':'0s'                              | timeout: 0 leaves the task no time
      'delay':true                                | delay: must be a duration
      'delay':'3000000d'                          | delay: "3000000d" ends past the year 9999
      'delay':'1s','runAt':'2030-01-01T00:00Z'    | both runAt and delay
      'op':'delete'                               | op: must be schedule, replace, cancel, cancel-all or signal
      'op':'replace'                              | id: is required to replace
      'scheduledTime':'2030-01-01T00:00Z'         | otherwise use runAt
      'version':2                                 | version: is known only in PagerDuty
      """)
  void aRefusalNamesTheFieldAndTheCause(String fields, String reason) {
    assertThat(refusal(json("{'type':'mail'," + fields + "}"))).hasMessageContaining(reason);
  }

  @Test
  void onlyACancelMayLackAType() throws Exception {
    assertThat(parse("{'op':'cancel','id':'a'}").type()).isEmpty();
    assertThat(refusal(json("{'type':''}"))).hasMessageStartingWith("type: is required");
    assertThat(refusal(json("{'op':'cancel'}"))).hasMessageStartingWith("id: is required");
  }

  @Test
  void pagerDutySchedulersRecordBecomesATaskOfTheDefaultType() throws Exception {
    String fields =
        "'orderingId':'u1','scheduledTime':'2030-01-01T00:00:00Z','uniquenessKey':'k',"
            + "'taskData':{'a':'b'},'version':1";
    assertThat(parse("{" + fields + "}"))
        .isEqualTo(
            parse(
                "{'type':'default','id':'k@2030-01-01T00:00:00Z','orderingKey':'u1',"
                    + "'runAt':'2030-01-01T00:00:00Z','payload':{'a':'b'}}"));
    assertThat(refusal(json("{" + fields + ",'id':'a'}")))
        .hasMessageContaining("both uniquenessKey and id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ` `                               | the value is empty
      [{'type':'mail'}]                 | the value is an array
      12                                | the value is the number
      {'type':'mail'}{'type':'mail'}    | exactly one JSON object
      {'type':'mail'} ok                | followed by "ok"
      {'type':'mail'                    | ends before a closing
      {'type':'mail',}                  | not valid JSON at line 1, column
      """)
  void aValueMustBeExactlyOneObject(String value, String reason) {
    assertThat(refusal(json(value))).hasMessageContaining(reason);
  }

  @Test
  void aTombstoneAndOtherEncodingsAreNamed() {
    assertThat(refusal(null)).hasMessageContaining("the value is null");
    assertThat(refusal("{}".getBytes(UTF_16))).hasMessageContaining("UTF-16");
    assertThat(refusal("{\"type\":\"é\"}".getBytes(ISO_8859_1)))
        .hasMessageContaining("not valid UTF-8 at byte 10");
  }

  @Test
  void aByteOrderMarkDoesNotShiftThePayload() throws Exception {
    assertThat(parse("\uFEFF{'type':'mail','payload':''}\r\n").payload().text()).isEqualTo("\"\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"c080", "e08080", "eda080", "f4908080", "80", "e282"})
  void aPayloadThatIsNotUtf8IsRefused(String hex) {
    String broken = new String(HexFormat.of().parseHex(hex), ISO_8859_1);
    String value = "{\"type\":\"mail\",\"payload\":[\"" + broken + "\"]}";
    assertThat(refusal(value.getBytes(ISO_8859_1))).hasMessageContaining("not valid UTF-8");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[NaN]",
        "[01]",
        "[1.]",
        "[+1]",
        "[-]",
        "[1e]",
        "[1,]",
        "{a:1}",
        "[1}",
        "['\\x']",
        "['\t']",
        "['\\u12']",
        "['\\u00İİ']",
        "{'\\u00İİ':1}",
        "[/**/]",
        "[True]",
        "1 2",
        "[1\u00a0]"
      })
  void aPayloadThatIsNotJsonIsRefused(String payload) {
    assertThat(refusal(json("{'type':'mail','payload':" + payload + "}")))
        .hasMessageContaining("not valid JSON")
        .hasMessageNotContaining("Feature");
  }

  @Test
  void aPayloadMayHoldLongNumbersLongKeysAndRepeatedKeys() throws Exception {
    String payload = "{'a':1,'a':" + "7".repeat(5_000) + ",'" + "k".repeat(60_000) + "':0}";
    assertThat(parse("{'type':'mail','payload':" + payload + "}").payload().array())
        .isEqualTo(json(payload));
  }

  @Test
  void halfACharacterIsRefusedInAPayloadsKeyButNotInItsValues() throws Exception {
    assertThat(refusal(json("{'type':'mail','payload':{'\\udc00':1}}")))
        .hasMessageContainingAll("payload: ", "surrogate");
    assertThat(parse("{'type':'mail','payload':['\\udc00']}").payload().array())
        .isEqualTo(json("['\\udc00']"));
  }

  @Test
  void theLimitsOfSizeAndDepthAreExact() throws Exception {
    assertThat(RecordParser.parse(Records.ofSize(1_000_000)).type()).isEqualTo("mail");
    assertThat(refusal(Records.ofSize(1_000_001)).tooLarge()).isTrue();
    assertThat(RecordParser.parse(Records.ofDepth(200)).type()).isEqualTo("mail");
    assertThat(refusal(Records.ofDepth(201))).hasMessageStartingWith("payload: nested too deep");
  }

  @Test
  void dependenciesAreIdsOrObjectsOfTheSameTenant() throws Exception {
    assertThat(
            parse("{'type':'t','after':['a',7,{'id':'b','ordering_key':'k'}],'tenant':'shop'}")
                .after())
        .containsExactly(
            new TaskKey("shop", "", "a"),
            new TaskKey("shop", "", "7"),
            new TaskKey("shop", "k", "b"));
    assertThat(parse("{'type':'t','after':'a'}").after())
        .containsExactly(new TaskKey("default", "", "a"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
    {'type':'t','id':'a','after':['a']}            | itself
    {'type':'t','after':[{'orderingKey':'k'}]}     | lacks its id
    {'type':'t','after':[{'id':'a','tenant':'x'}]} | same tenant
    {'type':'t','after':[true]}                    | list of ids
    {'op':'signal','id':'a'}                       | signal
    {'op':'signal','signal':'go'}                  | id
    {'type':'t','signal':'go'}                     | op
    """)
  void aMistakeInAFlowsFieldsIsNamed(String record, String cause) {
    assertThat(refusal(json(record))).hasMessageContaining(cause);
  }
}
