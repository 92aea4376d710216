package dev.scheduler.core.model.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.record.RecordReader.Entry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.constraints.IntRange;

class RecordPropertiesTest {
  private static final String FULL =
      """
      {'op':'replace','id':17,'tenant':'shop','orderingKey':'é','type':'mail','priority':'-1',
       'payload':{'a':[1.5e3,true,null,'\\u00e9\\\\']},'runAt':'2030-01-01 00:00:01.25+01:00[X]',
       'retry':{'maxAttempts':3,'backoff':'PT1.5S'},'timeout':'1 hour, 2m','revision':7}
      """;

  @Property(seed = "1")
  void anyBytesGiveATaskOrAReason(@ForAll byte[] value) throws IOException {
    assertTaskOrReason(value);
  }

  @Property(seed = "2", tries = 5_000)
  void aDamagedRecordGivesATaskOrAReason(@ForAll("damaged") byte[] value) throws IOException {
    assertTaskOrReason(value);
  }

  @Property(seed = "3", edgeCases = EdgeCasesMode.NONE)
  void aPayloadComesOutAsItWentIn(
      @ForAll("payloads") String payload,
      @ForAll("blanks") String blank,
      @ForAll boolean last,
      @ForAll @IntRange(min = 1, max = 300) int chunk)
      throws Exception {
    String field = "\"payload\":" + blank + payload + blank;
    String record = last ? "{\"type\":\"é\"," + field + "}" : "{" + field + ",\"type\":\"a\"}";
    TaskRecord parsed = RecordParser.parse(record.getBytes(UTF_8));
    assertThat(parsed.payload().array()).isEqualTo(payload.getBytes(UTF_8));

    List<Entry> entries = Records.read((record + blank + record).getBytes(UTF_8), chunk);
    assertThat(entries).extracting(Entry::record).containsExactly(parsed, parsed);
    assertThat(entries).extracting(entry -> entry.json().text()).containsOnly(record);
  }

  @Provide
  Arbitrary<byte[]> damaged() {
    byte[] whole = Records.json(FULL);
    Arbitrary<Byte> replacement =
        Arbitraries.oneOf(
            Arbitraries.bytes(),
            Arbitraries.chars().with("{}[]\",:\\ \n09.-e").map(c -> (byte) c.charValue()));
    Arbitrary<Integer> place =
        Arbitraries.integers()
            .between(0, whole.length - 1)
            .withDistribution(RandomDistribution.uniform());
    return Combinators.combine(place, replacement, Arbitraries.of(0, 1, 2, 9, whole.length))
        .as(
            (at, with, cut) -> {
              int resume = Math.min(at + cut, whole.length);
              return ByteBuffer.allocate(at + 1 + whole.length - resume)
                  .put(whole, 0, at)
                  .put(with)
                  .put(whole, resume, whole.length - resume)
                  .array();
            });
  }

  @Provide
  Arbitrary<String> blanks() {
    return Arbitraries.of("", " ", "\t", "\r\n  ");
  }

  @Provide
  Arbitrary<String> payloads() {
    Arbitrary<String> strings =
        Arbitraries.of(
                "a",
                " ",
                "ß",
                "語",
                "🚀",
                "}",
                "]",
                "{",
                ",",
                "\\\"",
                "\\\\",
                "\\n",
                "\\/",
                "\\u0000",
                "\\ud83d\\ude80")
            .list()
            .ofMaxSize(6)
            .map(parts -> '"' + String.join("", parts) + '"');
    Arbitrary<String> scalars =
        Arbitraries.oneOf(
            strings,
            Arbitraries.bigDecimals().map(Object::toString),
            Arbitraries.of(
                "\"\\udc00\"", "null", "true", "false", "0", "-0", "2.50", "3E+999", "-1e-7"));
    return Arbitraries.recursive(
        () -> scalars,
        inner -> {
          Arbitrary<String> element = Combinators.combine(blanks(), inner).as(String::concat);
          Arbitrary<String> member =
              Combinators.combine(strings, element).as((key, value) -> key + ":" + value);
          return Arbitraries.oneOf(
              scalars,
              element.list().ofMaxSize(3).map(all -> "[" + String.join(",", all) + "]"),
              member.list().ofMaxSize(3).map(all -> "{" + String.join(" ,", all) + "}"));
        },
        3);
  }

  private static void assertTaskOrReason(byte[] value) throws IOException {
    TaskRecord parsed = null;
    try {
      parsed = RecordParser.parse(value);
    } catch (InvalidRecordException e) {
      assertFitToShow(e);
    }
    try {
      List<Entry> entries = Records.read(value, 7);
      if (parsed != null) {
        assertThat(entries).extracting(Entry::record).containsExactly(parsed);
      }
    } catch (InvalidRecordException e) {
      assertThat(parsed).as("a record that the reader refuses").isNull();
      assertFitToShow(e);
    }
  }

  private static void assertFitToShow(InvalidRecordException refusal) {
    assertThat(refusal.getMessage())
        .isNotBlank()
        .hasSizeLessThan(700)
        .doesNotContainPattern("\\p{Cc}");
  }
}
