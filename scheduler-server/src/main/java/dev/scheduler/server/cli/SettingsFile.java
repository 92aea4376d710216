package dev.scheduler.server.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads a file of JSON or YAML as JSON objects. Numbers keep their digits, and spacing is dropped.
 */
final class SettingsFile {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final int DEEPEST = 210;
  private static final int MOST_CHARACTERS = 64 << 20;

  private SettingsFile() {}

  /** The file's documents. {@code -} is standard input. Throws {@link CommandFailure}. */
  static List<JsonObject> read(String file) {
    try (InputStream in = file.equals("-") ? System.in : new FileInputStream(file)) {
      StringWriter text = new StringWriter();
      new UnicodeReader(in).transferTo(text);
      String name = file.toLowerCase(Locale.ROOT);
      boolean json =
          name.endsWith(".json")
              || (!name.matches(".*\\.ya?ml") && text.toString().strip().matches("(?s)[{\\[].*"));
      List<String> documents = json ? fromJson(text.toString()) : fromYaml(text.toString());
      if (documents.isEmpty()) {
        throw new CommandFailure(
            file + " is empty; to remove all that its owner has, give one that holds {}");
      } else if (documents.stream().anyMatch(document -> !document.startsWith("{"))) {
        throw new CommandFailure(file + " must hold an object with pools, tenants or schedules");
      }
      return documents.stream().map(JsonObject::parse).toList();
    } catch (JsonProcessingException e) {
      throw new CommandFailure(
          Terminal.escape(
              file
                  + (e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr())
                  + ": not valid JSON: "
                  + e.getOriginalMessage()),
          e);
    } catch (CharacterCodingException e) {
      throw new CommandFailure(file + " is not UTF-8; save it as that", e);
    } catch (YAMLException e) {
      throw new CommandFailure(
          Terminal.escape(
              file + ": not valid YAML: " + String.valueOf(e.getMessage()).replaceAll("\\s+", " ")),
          e);
    } catch (IOException e) {
      throw new CommandFailure("cannot read " + e.getMessage(), e);
    }
  }

  private static List<String> fromJson(String text) throws IOException {
    List<String> documents = new ArrayList<>();
    try (JsonParser parser =
        JsonObject.FACTORY
            .createParser(text)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
      while (parser.nextToken() != null) {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren().finishToken();
        documents.add(
            Difference.compact(
                text.substring(start, (int) parser.currentLocation().getCharOffset())));
      }
    }
    return documents;
  }

  private static List<String> fromYaml(String text) throws IOException {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    options.setMaxAliasesForCollections(100_000);
    options.setCodePointLimit(MOST_CHARACTERS);
    options.setNestingDepthLimit(DEEPEST);
    List<String> documents = new ArrayList<>();
    for (Node document : new Yaml(options).composeAll(new StringReader(text))) {
      if (!document.getTag().equals(Tag.NULL)) {
        StringWriter json = new StringWriter();
        try (JsonGenerator out = JsonObject.FACTORY.createGenerator(json)) {
          write(document, out, json);
        }
        documents.add(json.toString());
      }
    }
    return documents;
  }

  /**
   * As in YAML 1.2, only true and false are flags, so a tenant may be called no. And 09:00 and 007
   * are text.
   */
  private static void write(Node node, JsonGenerator out, StringWriter written) throws IOException {
    if (written.getBuffer().length() > MOST_CHARACTERS
        || out.getOutputContext().getNestingDepth() > DEEPEST) {
      throw new YAMLException("its aliases make it too large");
    } else if (node instanceof MappingNode mapping) {
      out.writeStartObject();
      Set<String> names = new HashSet<>();
      for (NodeTuple field : mapping.getValue()) {
        if (!(field.getKeyNode() instanceof ScalarNode name) || !names.add(name.getValue())) {
          throw new YAMLException(
              "the key on line "
                  + (field.getKeyNode().getStartMark().getLine() + 1)
                  + " is given twice, or is no text");
        }
        out.writeFieldName(name.getValue());
        write(field.getValueNode(), out, written);
      }
      out.writeEndObject();
    } else if (node instanceof SequenceNode sequence) {
      out.writeStartArray();
      for (Node item : sequence.getValue()) {
        write(item, out, written);
      }
      out.writeEndArray();
    } else if (node instanceof ScalarNode scalar) {
      String value = scalar.getValue();
      if (scalar.getTag().equals(Tag.NULL)) {
        out.writeNull();
      } else if (scalar.getTag().equals(Tag.BOOL) && value.matches("(?i)true|false")) {
        out.writeBoolean(Boolean.parseBoolean(value));
      } else if (!scalar.getTag().equals(Tag.STR) && NUMBER.matcher(value).matches()) {
        out.writeNumber(value);
      } else {
        out.writeString(value);
      }
    }
  }
}
