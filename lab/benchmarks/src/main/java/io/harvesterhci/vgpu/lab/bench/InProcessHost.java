package io.harvesterhci.vgpu.lab.bench;

import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.NvidiaSmi;
import io.harvesterhci.vgpu.lab.simulator.Reply;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A simulator as an agent in the same process reaches it. Its only process has no file open. */
final class InProcessHost implements HostFiles, Shell {
    private static final String SYS = "sys/";

    /** Each command begins with {@code timeout -s KILL SECONDS}. */
    private static final int PROGRAM = 4;

    private final NvidiaHost host;
    private final Sysfs sysfs;

    InProcessHost(List<String> models) {
        host = new NvidiaHost(models, line -> {});
        host.setDriver(NvidiaHost.DriverState.READY);
        sysfs = new Sysfs(host);
    }

    @Override
    public List<String> list(String directory) throws IOException {
        if (directory.equals("proc")) {
            return List.of("1");
        }
        return directory.startsWith(SYS)
                ? PlainTree.unless(Errno.Code.ENOENT, () -> sysfs.list(inSys(directory)))
                        .orElse(List.of())
                : List.of();
    }

    @Override
    public Optional<String> read(String file) throws IOException {
        if (!file.startsWith(SYS)) {
            return Optional.empty();
        }
        return PlainTree.unless(Errno.Code.ENOENT, () -> sysfs.read(inSys(file)).strip());
    }

    @Override
    public Optional<String> linkTarget(String link) throws IOException {
        return PlainTree.unless(Errno.Code.ENOENT, () -> sysfs.readLink(inSys(link)));
    }

    @Override
    public void write(String file, String text) throws IOException {
        sysfs.write(inSys(file), text);
    }

    @Override
    public CommandResult run(List<String> command, Duration limit) {
        List<String> arguments = command.subList(PROGRAM + 1, command.size());
        Reply reply = command.get(PROGRAM).endsWith(SriovManage.COMMAND)
                ? new SriovManage(host, time -> {}).run(arguments)
                : new NvidiaSmi(host).run(arguments);
        return new CommandResult(reply.exitCode(), reply.output());
    }

    private static String inSys(String path) {
        return path.substring(SYS.length());
    }
}
