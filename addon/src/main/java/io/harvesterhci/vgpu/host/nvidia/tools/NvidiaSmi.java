package io.harvesterhci.vgpu.host.nvidia.tools;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.fit.Step;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.state.DriverStatus;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.KnownMigProfiles;
import io.harvesterhci.vgpu.core.gpu.type.MigInstance;
import io.harvesterhci.vgpu.core.gpu.type.MigProfile;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.fs.DriverText;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.nvidia.output.GpuQuery;
import io.harvesterhci.vgpu.host.nvidia.output.MigTables;
import io.harvesterhci.vgpu.host.nvidia.output.TypeLists;
import java.text.ParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code nvidia-smi}, for one GPU and within one turn. A change returns its result only to explain a failure. */
public final class NvidiaSmi {
    /** NVML's code for "driver not loaded". */
    private static final int NOT_LOADED = 9;

    private final DriverTurn turn;
    private final String address;

    public NvidiaSmi(DriverTurn turn, PciAddress gpu) {
        this.turn = turn;
        this.address = gpu.toString();
    }

    /**
     * Asks for the mode and the instances, and for whatever else {@code earlier} does not have. A GPU without slots
     * may list no types, and is not asked for them.
     */
    public DriverStatus describe(Gpu gpu, Optional<DriverReport> earlier) throws HostException, InterruptedException {
        GpuQuery query = query();
        boolean mig = query.mode() == GpuMode.MIG;
        Optional<DriverReport> same = earlier.filter(report -> (report.mode() == GpuMode.MIG) == mig);
        List<MigProfile> profiles = same.map(DriverReport::profiles).orElse(List.of());
        if (profiles.isEmpty() && query.abilities().contains(DriverReport.Ability.MIG)) {
            profiles = mig ? profiles() : profilesWhileOff(gpu);
        }
        List<MigInstance> instances = mig ? instances() : List.of();
        List<VgpuType> types = same.map(DriverReport::types).orElse(List.of());
        Finding failure = null;
        try {
            if (types.isEmpty() && !gpu.slots().isEmpty()) {
                types = ask(TypeLists::supported, "vgpu", "-s", "-v", "-i", address);
            }
        } catch (HostException e) {
            failure = e.finding();
        }
        return new DriverStatus(
                new DriverReport(query.mode(), query.migPending(), query.abilities(), types, profiles, instances),
                failure,
                null);
    }

    /** Whether a mode is on or off as said. MIG counts only if it is also going to stay so. */
    public boolean isSwitched(GpuMode mode, boolean on) throws HostException, InterruptedException {
        GpuQuery query = query();
        return (query.mode() == mode) == on && !(mode == GpuMode.MIG && query.migPending());
    }

    /** Drivers differ in what they print and return for none, so that answer is checked against the free counts. */
    public List<MigInstance> instances() throws HostException, InterruptedException {
        List<String> list = List.of("mig", "-i", address, "-lgi");
        CommandResult result = turn.query(list);
        List<MigInstance> instances = parse(MigTables::instances, list, result);
        if (instances.isEmpty() && profileRows().stream().anyMatch(row -> row.free() < row.total())) {
            throw failure(list, result.describe());
        }
        return instances;
    }

    public CommandResult switchMig(boolean on) throws HostException, InterruptedException {
        return turn.change(Reason.MODE_FAILED, List.of("-i", address, "-mig", on ? "1" : "0"));
    }

    public CommandResult switchMixedSize(boolean on) throws HostException, InterruptedException {
        return turn.change(Reason.MODE_FAILED, List.of("vgpu", "-shm", on ? "1" : "0", "-i", address));
    }

    /** With a compute instance that takes all of it, which a guest needs before it can compute. */
    public CommandResult create(Step.NewInstance instance) throws HostException, InterruptedException {
        return mig("-cgi", instance.profile().id() + ":" + instance.span().start(), "-C");
    }

    /** Its compute instances must go first. If it then stays, it gets one back. */
    public CommandResult destroy(MigInstance instance) throws HostException, InterruptedException {
        String id = String.valueOf(instance.id());
        boolean emptied = mig("-dci", "-gi", id).exitCode() == 0;
        CommandResult result = mig("-dgi", "-gi", id);
        if (emptied && result.exitCode() != 0) {
            mig("-cci", "-gi", id);
        }
        return result;
    }

    private CommandResult mig(String... arguments) throws HostException, InterruptedException {
        return turn.change(
                Reason.LAYOUT_FAILED,
                Stream.concat(Stream.of("mig", "-i", address), Arrays.stream(arguments))
                        .toList());
    }

    private GpuQuery query() throws HostException, InterruptedException {
        return ask(GpuQuery::parse, "-q", "-i", address);
    }

    private List<MigProfile> profilesWhileOff(Gpu gpu) throws InterruptedException {
        try {
            return profiles();
        } catch (HostException notWhileOff) {
            return KnownMigProfiles.of(gpu.pciId());
        }
    }

    private List<MigProfile> profiles() throws HostException, InterruptedException {
        List<MigTables.ProfileRow> rows = profileRows();
        return ask(text -> MigTables.profiles(rows, text), "mig", "-i", address, "-lgipp");
    }

    private List<MigTables.ProfileRow> profileRows() throws HostException, InterruptedException {
        return ask(MigTables::profileRows, "mig", "-i", address, "-lgip");
    }

    private <T> T ask(DriverText.Parser<T> parser, String... words) throws HostException, InterruptedException {
        List<String> arguments = List.of(words);
        CommandResult result = turn.query(arguments);
        if (result.exitCode() == NOT_LOADED) {
            throw new HostException(
                    Reason.DRIVER_NOT_READY,
                    "Waiting for the driver: nvidia-smi " + result.describe()
                            + ". If this lasts, see the driver's log.");
        }
        if (result.exitCode() != 0) {
            throw failure(arguments, result.describe());
        }
        return parse(parser, arguments, result);
    }

    private static <T> T parse(DriverText.Parser<T> parser, List<String> arguments, CommandResult result)
            throws HostException {
        try {
            return parser.parse(result.output());
        } catch (ParseException e) {
            throw failure(arguments, "was not understood: " + e.getMessage());
        }
    }

    private static HostException failure(List<String> arguments, String how) {
        return new HostException(
                Reason.QUERY_FAILED,
                "nvidia-smi " + String.join(" ", arguments) + " " + how + ". Trying again; see the driver's log.");
    }
}
