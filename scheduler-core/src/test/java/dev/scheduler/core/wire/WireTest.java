package dev.scheduler.core.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The simulation also sends its messages and answers through the wire. */
class WireTest {
  @Test
  void everyTypeThatAMessageCanHoldHasANumber() {
    Set<Class<?>> found = new HashSet<>();
    visit(Message.class, found);

    assertThat(found.stream().filter(type -> type.isRecord() || type.isEnum()))
        .containsExactlyInAnyOrderElementsOf(Wire.TYPES);
  }

  @Test
  void theBytesOfVersionOneAreRead() {
    Message refusal = new Message.Refusal(7, "no");

    assertThat(Wire.write(refusal)).isEqualTo(hex("010b0a04030e04046e6f"));
    assertThat(Wire.read(hex("010b0a04030e04046e6f"))).isEqualTo(refusal);
  }

  @Test
  void componentsThatALaterReleaseAddsAreDroppedAndAbsentOnesAreEmpty() {
    assertThat(Wire.read(hex("010b0a06030e04046e6f0101"))).isEqualTo(new Message.Refusal(7, "no"));
    assertThat(Wire.read(hex("010b0a00"))).isEqualTo(new Message.Refusal(0, null));
  }

  @Test
  void aMessageThatIsCutShortIsMalformed() {
    Message presence =
        new Message.Presence(
            "here",
            "",
            false,
            true,
            true,
            List.of(new Holding(3, 9, Holding.Phase.RUNNING)),
            2,
            1,
            true,
            1);
    byte[] whole = Wire.write(presence).array();

    assertThat(Wire.read(Bytes.wrap(whole))).isEqualTo(presence);
    for (int length = 0; length < whole.length; length++) {
      Bytes cut = Bytes.wrap(Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> Wire.read(cut)).isInstanceOf(MalformedException.class);
    }
  }

  private static void visit(Type type, Set<Class<?>> found) {
    if (type instanceof ParameterizedType generic) {
      visit(generic.getRawType(), found);
      Stream.of(generic.getActualTypeArguments()).forEach(argument -> visit(argument, found));
    } else if (type instanceof Class<?> plain
        && plain.getName().startsWith("dev.scheduler.")
        && found.add(plain)) {
      if (plain.isInterface()) {
        Stream.of(plain.getPermittedSubclasses()).forEach(kind -> visit(kind, found));
      } else if (plain.isRecord()) {
        Stream.of(plain.getRecordComponents()).forEach(part -> visit(part.getGenericType(), found));
        // The answer to a question or a call.
        Stream.of(plain.getGenericInterfaces()).forEach(parent -> visit(parent, found));
      }
    }
  }

  private static Bytes hex(String digits) {
    return Bytes.wrap(HexFormat.of().parseHex(digits));
  }
}
