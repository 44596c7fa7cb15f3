package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class MishapsTest {
    private final Bench bench = new Bench("t4-small");
    private final Session session = new Session(bench.host, new SriovManage(bench.host, time -> {}));

    @Test
    void theInventoryHasEachCardItsVgpusWithTheirVmsAndWhatStillFits() throws Errno {
        String id = bench.createMdev("", 231);
        session.run("open " + id + " desk");

        assertThat(session.run("inventory").output().lines())
                .startsWith("card|0000:08:00.0|-1|equal|")
                .anyMatch(line -> line.startsWith("vgpu|0000:08:00.0|0000:08:00.0|" + id) && line.endsWith("|desk"))
                .anyMatch(line -> line.startsWith("fits|0000:08:00.0|GRID T4-2"))
                .noneMatch(line -> line.contains("GRID T4-8"));
    }

    @Test
    void aLingeringVmKeepsItsVgpuOpenUntilItIsLetGo() throws Errno {
        String id = bench.createMdev("", 231);
        session.run("open " + id + " desk");
        session.run("linger desk on");
        session.close();
        assertThat(bench.host.isOpenIn(id, "desk")).isTrue();

        session.run("linger desk off");

        assertThat(bench.host.isOpenIn(id, "desk")).isFalse();
    }

    @Test
    void theJournalTellsAnOutsidersRemovalAndAVmThatFindsNothing() throws Errno {
        String id = bench.createMdev("", 231);

        session.run("remove " + id);

        assertThat(session.run("open " + id + " desk").exitCode()).isOne();
        assertThat(bench.journal).endsWith("outsider removed " + id, "missed " + id + " desk");
    }

    @Test
    void aWriteWaitsForAsLongAsWritesBlock() throws Exception {
        session.run("fault writes-block on");
        FutureTask<String> write = new FutureTask<>(() -> bench.createMdev("", 231));
        Thread writer = new Thread(write);
        writer.start();
        await().until(() -> writer.getState() != Thread.State.RUNNABLE);
        assertThat(bench.host.vgpus()).isEmpty();

        session.run("fault writes-block off");

        String id = write.get();
        assertThat(bench.host.vgpus()).containsOnlyKeys(id);
    }
}
