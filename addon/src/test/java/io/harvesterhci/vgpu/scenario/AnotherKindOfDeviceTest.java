package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.GPU_ADDRESS;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.harvesterhci.vgpu.agent.device.DeviceServices;
import io.harvesterhci.vgpu.agent.device.IommuGroupOwners;
import io.harvesterhci.vgpu.agent.device.holders.HolderQuery;
import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.agent.device.registry.DeviceRegistry;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.Hold;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.deviceplugin.Allocation;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A kind of device that the product does not have gets all that it needs from the agent's seams, beside the vGPUs. */
class AnotherKindOfDeviceTest {
    private static final String RESOURCE = "example.com/accelerator";
    private static final String ID = "0000:05:00.0";
    private static final IommuGroupOwners.Owner OWNER = new IommuGroupOwners.Owner("accelerators", ID);
    private static final Finding TAKEN = Reason.PASSED_THROUGH.because("It is an accelerator.");

    private final World world = World.withGpuEnabled("a2").ask(Q4, 0).settle();
    private final DeviceServices services = world.agent.deviceServices();
    private final DeviceRegistry registry = services.registry();
    private Instant now = Instant.EPOCH;

    private record Accelerator(boolean isLeaving) implements Device {
        @Override
        public String id() {
            return ID;
        }

        @Override
        public String resourceName() {
            return RESOURCE;
        }

        @Override
        public Integer numaNode() {
            return null;
        }

        @Override
        public boolean isHealthy() {
            return true;
        }

        @Override
        public Access open() {
            return new Access(DeviceKind.PCI, ID, List.of("/dev/vfio/7"));
        }
    }

    @Test
    void neitherKindWithdrawsTheOthersDevices() throws AllocationException {
        offer(false);
        world.ask(Q4, 1).settle();

        assertThat(allocate())
                .isEqualTo(new Allocation(Map.of("PCI_RESOURCE_EXAMPLE_COM_ACCELERATOR", ID), List.of("/dev/vfio/7")));

        registry.forget("accelerators");

        assertThat(world.kubelet.resources).doesNotContainKey(RESOURCE);
        assertThat(world.kubelet.healthy(Q4)).hasSize(2);
    }

    @Test
    void aDeviceIsRemovedOnlyOnceItIsWithdrawnAndThenNoLongerGranted() {
        offer(false);
        assertThat(registry.beginRemoval(ID)).isFalse();

        offer(true);
        assertThat(world.kubelet.resources.get(RESOURCE).devices()).isEmpty();
        assertThat(registry.isDrained(pass(), ID)).isFalse();
        now = now.plusSeconds(1);
        assertThat(registry.isDrained(pass(), ID)).isTrue();

        assertThat(registry.beginRemoval(ID)).isTrue();
        assertThatThrownBy(this::allocate).hasMessageContaining("no longer offered");
    }

    @Test
    void anAllocationThatComesFirstStopsTheRemoval() throws AllocationException {
        offer(true);

        allocate();

        assertThat(registry.beginRemoval(ID)).isFalse();
        assertThat(holds()).containsExactly(Hold.Kind.JUST_ALLOCATED.of("a pod"));
    }

    @Test
    void itIsFreeOnlyWhileEverySourceSaysSo() {
        assertThat(holds()).isEmpty();

        world.kubelet.assignments.add(new Assignment("default", "pod", RESOURCE, ID));
        assertThat(holds()).map(Hold::description).containsExactly("held by pod default/pod");

        world.kubelet.down = true;
        assertThat(holds()).map(Hold::kind).containsExactly(Hold.Kind.UNKNOWN);

        world.kubelet.down = false;
        world.kubelet.assignments.clear();
        world.files.broken = path -> path.startsWith("proc");
        assertThat(holds()).map(Hold::kind).contains(Hold.Kind.OPENER_UNKNOWN);
    }

    @Test
    void aSourceOfItsOwnCanHoldIt() {
        Hold mounted = Hold.Kind.OPEN.of("a mount");

        services.holders().add((pass, query, earlier) -> DeviceHolds.of(Map.of(ID, mounted)));

        assertThat(holds()).containsExactly(mounted);
    }

    @Test
    void aGpuKeepsItsGroupsUntilItIsOff() {
        assertThat(claim("0000:08:00.4").orElseThrow().message()).contains("is shared as vGPUs");

        world.setGpuEnabled(false);
        world.settle();

        assertThat(claim(GPU_ADDRESS)).isEmpty();
    }

    @Test
    void aGpuWhoseGroupAnotherKindHasIsLeftAloneUntilThatLetsGo() {
        world.setGpuEnabled(false);
        world.settle().commands.clear();
        claim(GPU_ADDRESS);

        assertThat(world.enableGpu().state(GPU)).isEqualTo("PassedThrough: It is an accelerator.");
        assertThat(world.commands).isEmpty();

        services.groups().release(OWNER);

        assertThat(world.settle().state(GPU)).startsWith("Ready");
    }

    private void offer(boolean leaving) {
        registry.update(pass(), "accelerators", List.of(new Accelerator(leaving)));
    }

    private Allocation allocate() throws AllocationException {
        return world.kubelet.resources.get(RESOURCE).allocator().allocate(List.of(ID));
    }

    private List<Hold> holds() {
        HolderQuery.Subject subject = new HolderQuery.Subject(new OpenableDevice(ID, 7, null), List.of(RESOURCE));
        return services.holders()
                .find(pass(), new HolderQuery(List.of(subject), Set.of(ID), false))
                .on(ID);
    }

    private Optional<Finding> claim(String function) {
        return services.groups().claim(OWNER, Set.of(PciAddress.parse(function).orElseThrow()), TAKEN);
    }

    private ReconcilePass pass() {
        return new ReconcilePass(() -> now, World.RESCAN);
    }
}
