package dev.scheduler.server.cli;

import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplyCommandIT {
  private final Http http = TestService.shared().http();
  private final String name = unique("git");

  @TempDir Path folder;

  private String apply(int status, String owner, String... contents) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("apply", "--owner", owner, "--url", TestService.shared().url()));
    for (String content : contents) {
      arguments.add(
          Files.writeString(folder.resolve(unique("file")), Http.json(content).replace("$", name))
              .toString());
    }
    StringWriter printed = new StringWriter();
    int actual =
        Main.commandLine()
            .setOut(new PrintWriter(printed, true))
            .setErr(new PrintWriter(printed, true))
            .execute(arguments.toArray(String[]::new));
    assertThat(actual).as(printed.toString()).isEqualTo(status);
    return printed.toString();
  }

  @Test
  void anOwnersFilesAreTheTruthForWhatItAppliedAndNothingElse() throws IOException {
    String schedule = "/v1/schedules/%s?tenant=" + name;
    http.put(schedule.formatted("by-the-app"), "{'cron':'@yearly','task':{'type':'t'}}")
        .expect(200);
    String schedules =
        "{'schedules':[{'id':'daily','tenant':'$','cron':'@daily','task':{'type':'t','payload':{'a':[1.50]}}}]}";
    apply(
        0,
        name,
        "{'pools':{'$':{'tenants':{'a.b':{'weight':3}}}},'tenants':{'$':{'maxOpen':5}}}",
        schedules);

    String yaml = "pools: {$: {tenants: {a.b: {weight: 3}}}}\ntenants: {$: {max_open: 5}}";
    assertThat(apply(0, name, yaml, schedules.replace(",", ",\n  ").replace("[1", "[ 1")))
        .contains("matches");
    assertThat(apply(0, name, yaml.replace("3", "4"), schedules.replace("1.50", "1.5")))
        .contains("tenants.a.b.weight: 3 -> 4", "task.payload: {\"a\":[1.50]} -> {\"a\":[1.5]}");
    assertThat(apply(1, "rival", schedules)).contains("belongs to the owner " + name);

    http.patch("/v1/tenants/" + name, "{'blocked':true}").expect(200);
    apply(0, name, "{}");
    http.get(schedule.formatted("daily")).problem(404);
    http.get(schedule.formatted("by-the-app")).expect(200);
    assertThat(http.get("/v1/tenants/" + name).body())
        .contains("\"blocked\":true", "\"maxOpen\":null")
        .doesNotContain("owner");
    assertThat(http.get("/v1/pools/" + name).expect(200).path("tenants")).isEmpty();
    assertThat(apply(0, name, "{}")).contains("matches");
  }

  @Test
  void aMistakeInAnyFileChangesNothing() throws IOException {
    String good = "{'tenants':{'$':{'pools':['only']}}}";

    assertThat(apply(1, name, good, "{'pools':{'$':{'leas':'9s'}}}"))
        .contains("pool " + name, "nearest is lease", "nothing was changed");
    assertThat(
            apply(
                1,
                name,
                good,
                "{'schedules':[{'id':'s','tenant':'$','cron':'@daily','task':{'type':'t'}}]}"))
        .contains("not among the pools");
    assertThat(apply(1, name, good, good)).contains("already");
    assertThat(apply(1, name, good, "{'shedules':[]}")).contains("nearest is schedules");
    assertThat(http.get("/v1/tenants/" + name).expect(200).path("pools").isNull()).isTrue();
  }

  @Test
  void aValueThatEqualsItsDefaultIsStoredAllTheSame() throws IOException {
    apply(0, name, "{'pools':{'$':{}}}");

    assertThat(apply(0, name, "{'pools':{'$':{'lease':'20s'}}}")).contains("matches");
    assertThat(http.get("/v1/pools/" + name).expect(200).at("/changes/0/set/lease").asText())
        .isEqualTo("20s");
  }
}
