package dev.scheduler.server.docs;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown page of the project. */
public record Page(String name, String text) {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final String FENCE = "```";

  /**
   * A fenced block.
   *
   * @param shown the block of text or JSON that directly follows it, as its output; or empty
   */
  public record Example(String heading, String language, String code, String shown) {
    /** The output as shown, where "..." stands for anything and spacing is free. */
    Pattern output() {
      return Pattern.compile(
          Stream.of(shown.strip().split("\\s+"))
              .map(word -> Pattern.quote(word).replace("...", "\\E.*\\Q"))
              .collect(joining("\\s+", "\\s*", "\\s*")),
          Pattern.DOTALL);
    }

    /** A program's first line is a comment with the name to save it under. */
    String fileName() {
      return code.split("\\s+", 3)[1];
    }
  }

  public static Page read(String name) {
    try {
      return new Page(name, Files.readString(ROOT.resolve(name)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<Example> examples(String... languages) {
    List<Example> all = new ArrayList<>();
    String heading = "";
    boolean afterCommand = false;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      if (line.startsWith(FENCE)) {
        String language = line.substring(FENCE.length());
        String code = untilFence(lines);
        if (afterCommand && List.of("text", "json").contains(language)) {
          all.add(new Example(heading, "sh", all.remove(all.size() - 1).code(), code));
        } else {
          all.add(new Example(heading, language, code, ""));
        }
        afterCommand = language.equals("sh");
      } else if (!line.isBlank()) {
        afterCommand = false;
        heading = line.startsWith("#") ? line.replaceFirst("#+ ", "") : heading;
      }
    }
    return all.stream().filter(example -> List.of(languages).contains(example.language())).toList();
  }

  private static String untilFence(Iterator<String> lines) {
    StringBuilder code = new StringBuilder();
    for (String line = lines.next(); !line.equals(FENCE); line = lines.next()) {
      code.append(line).append('\n');
    }
    return code.toString();
  }
}
