package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.rig.Http;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClusterCommandsTest {
  private final ScriptedService service = new ScriptedService();

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void theClusterShowsOnlyThePartitionsThatNeedALook() {
    service.answer(
        200,
        Http.json(
            """
        {'instances':[{'name':'a:1','state':'up','site':'east','registry':true}],
         'partitions':[{'id':0,'owner':'a:1','state':'running','lag':0},
                       {'id':1,'owner':null,'state':'unowned','lag':null}]}"""));

    assertThat(service.run("cluster").out())
        .isEqualToIgnoringWhitespace(
            """
        INSTANCE STATE SITE PARTITIONS REGISTRY
        a:1 up east 1 here
        1 of 2 partitions are running.
        PARTITION STATE OWNER LAG
        1 unowned unknown""");
  }

  @Test
  void theClusterNamesWhoHoldsTheFormatBack() {
    service.answer(
        200,
        Http.json(
            """
        {'instances':[],'partitions':[],
         'format':{'version':1,'newest':2,'heldBackBy':[{'name':'a:1','reason':'older-release'}]}}"""));

    assertThat(service.run("cluster").out())
        .containsIgnoringWhitespaces(
            """
        The stored format is at version 1.
        VERSION 2 WAITS FOR REASON
        a:1 older-release""");
  }

  @Test
  void assignmentsBecomeAMergePatchEvenWhereNamesHaveDots() {
    service.answer(200, "{}");

    service.run(
        "pools",
        "set",
        "pdf",
        "lease=1m",
        "tenants.acme.com.weight=3",
        "tenants.old.org=",
        "types.a.rate=",
        "--json");

    assertThat(service.calls)
        .containsExactly(
            new ScriptedService.Call(
                "POST /v1/pools/pdf",
                Http.json(
                    "{'lease':'1m','tenants':{'acme.com':{'weight':'3'},'old.org':null},'types':{'a':{'rate':null}}}")));
  }

  @Test
  void aGrowthShowsEachChangeOnceUntilItIsOver() {
    String copying = "{'partitions':8,'stage':'copying','waitingFor':'tasks','percent':25}";
    service.answer(202, Http.json(copying));
    service.answer(200, Http.json(copying));
    service.answer(200, Http.json("{'partitions':16,'stage':'tidying','waitingFor':'backup'}"));
    service.answer(200, Http.json("{'partitions':16,'stage':'steady'}"));

    assertThat(service.run("cluster", "grow", "--partitions", "16", "--rate", "50"))
        .isEqualTo(
            new ScriptedService.Run(
                0,
                "The service has 16 partitions.\n",
                """
                From 8 to 16 partitions: copying the tasks that move, 25%
                From 8 to 16 partitions: deleting their old rows, paused by a backup
                """));
    assertThat(service.calls.get(0).body()).contains("\"partitions\":16", "\"rate\":50");
  }

  @Test
  void allPagesOfWorkersAreListed() {
    service.answer(200, Http.json("{'workers':[{'name':'one'}],'cursor':'next'}"));
    service.answer(200, Http.json("{'workers':[{'name':'two'}],'cursor':null}"));

    assertThat(service.run("workers").out()).hasLineCount(3).contains("one", "two");
    assertThat(service.calls.get(1).route()).contains("cursor=next");
  }

  @Test
  void aDrainOfAnUnknownWorkerFailsWithTheCause() {
    service.answer(404, Http.json("{'detail':'there is no worker'}"));

    assertThat(service.run("workers", "drain", "a@b"))
        .isEqualTo(new ScriptedService.Run(1, "", "scheduler: there is no worker\n"));
    assertThat(service.calls.get(0).route()).isEqualTo("POST /v1/workers/a%40b/drain");
  }
}
