package io.harvesterhci.vgpu.lab.kernel;

import static io.harvesterhci.vgpu.lab.kernel.Host.Model.A2;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.L40S;
import static io.harvesterhci.vgpu.lab.kernel.Host.Model.T4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.harvesterhci.vgpu.lab.kernel.Host.Model;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What Linux does with vGPUs, under a driver whose unbind removes a GPU's VFs. */
abstract class VgpuContract extends HostContract {
    private static final String DRIVER = "bus/pci/drivers/nvidia/";

    private final String uuid = UUID.randomUUID().toString();

    VgpuContract(Host host) {
        super(host);
    }

    @BeforeEach
    void switchVfsOn() {
        host.switchVfs(A2, true);
    }

    @AfterEach
    void removeEverything() {
        host.stallCreation(false);
        closeAll();
        Arrays.stream(Model.values()).forEach(model -> host.switchVfs(model, false));
    }

    @ParameterizedTest
    @CsvSource({"nonsense", "0f715f63c0d0040079c5ab07b0c6c05de", "g715f63c-0d00-4007-9c5a-b07b0c6c05de"})
    void createRefusesWhatIsNoUuid(String text) {
        assertThatThrownBy(() -> host.write(createFile(A2), text)).hasMessageEndingWith(INVALID);
    }

    @Test
    void createLowersTheCaseAndIgnoresOneMoreCharacter() throws IOException {
        assertThatThrownBy(() -> host.write(createFile(A2), uuid + "xx")).hasMessageEndingWith(INVALID);

        host.write(createFile(A2), uuid.toUpperCase(Locale.ROOT) + "x");

        assertThat(host.list("bus/mdev/devices")).containsExactly(uuid);
    }

    @Test
    void aUuidIsTakenOnEveryGpu() throws IOException {
        create(A2);

        assertThatThrownBy(() -> create(T4)).hasMessageEndingWith("File exists");
    }

    @Test
    void removeTakesANumberAndIgnoresZero() throws IOException {
        String mdev = parentOf(A2) + create(A2);

        assertThatThrownBy(() -> host.write(mdev + "/remove", "yes")).hasMessageEndingWith(INVALID);
        host.write(mdev + "/remove", "0");
        assertThat(host.list(parentOf(A2))).contains(uuid);

        host.write(mdev + "/remove", "2");
        assertThatThrownBy(() -> host.list(mdev)).hasMessageEndingWith("No such file or directory");
    }

    @Test
    void anAttributeGoesOneWayEvenForRoot() {
        assertThatThrownBy(() -> host.read(createFile(A2))).hasMessageEndingWith("Permission denied");
        assertThatThrownBy(() -> host.write(gpu(A2) + "vendor", "1")).hasMessageEndingWith("Permission denied");
    }

    @ParameterizedTest
    @CsvSource({"many, Invalid argument", "999, Numerical result out of range", "0, No such file or directory"})
    void theVfCountCannotBeChangedUnderADriverThatDoesNotOfferIt(String count, String error) throws IOException {
        assertThatThrownBy(() -> host.write(gpu(A2) + "sriov_numvfs", count)).hasMessageEndingWith(error);

        String all = host.read(gpu(A2) + "sriov_totalvfs");
        host.write(gpu(A2) + "sriov_numvfs", all);
        assertThat(host.read(gpu(A2) + "sriov_numvfs")).isEqualTo(all);
    }

    @Test
    void bindAndUnbindRefuseWhatIsSoAlready() throws IOException {
        String address = host.addressOf(T4);
        assertThatThrownBy(() -> host.write(DRIVER + "bind", address)).hasMessageEndingWith(BUSY);
        assertThatThrownBy(() -> host.write(DRIVER + "bind", "0000:77:00.0")).hasMessageEndingWith("No such device");

        host.write(DRIVER + "unbind", address);

        assertThat(host.list(gpu(T4))).doesNotContain("driver", "mdev_supported_types");
        assertThatThrownBy(() -> host.write(DRIVER + "unbind", address)).hasMessageEndingWith("No such device");
        host.write(DRIVER + "bind", address);
    }

    @ParameterizedTest
    @EnumSource
    void onlyOneProcessCanOpenAVgpu(Model model) throws IOException {
        String id = create(model);
        Runnable close = open(id);

        assertThatThrownBy(() -> open(id)).hasMessageEndingWith(BUSY);

        close.run();
        open(id).run();
    }

    @Test
    void anMdevsDirectoryComesBeforeItsTypeAndItsGroup() throws IOException {
        String mdev = parentOf(A2) + uuid;
        host.stallCreation(true);
        BooleanSupplier created = host.beginWrite(createFile(A2), uuid);

        eventually(() -> assertThat(host.list(mdev)).contains("driver", "remove"));
        assertThat(host.list(mdev)).doesNotContain("mdev_type", "iommu_group", "vfio-dev");
        assertThat(host.list("bus/mdev/devices")).containsExactly(uuid);
        eventually(() -> assertThat(host.ueventsOf(uuid)).containsExactly("add"));

        host.stallCreation(false);
        awaitEnd(created);
        assertThat(host.list(mdev)).contains("mdev_type", "iommu_group", "vfio-dev");
    }

    @ParameterizedTest
    @EnumSource(names = {"A2", "T4"})
    void removingAnOpenMdevWaitsAndLeavesItOnlyItsGroupMeanwhile(Model model) throws IOException {
        String mdev = parentOf(model) + create(model);
        Runnable close = open(uuid);

        BooleanSupplier removed = host.beginWrite(mdev + "/remove", "1");

        eventually(() -> assertThat(host.list(mdev)).containsExactly("iommu_group"));
        assertThat(host.list("bus/mdev/devices")).isEmpty();
        assertThatThrownBy(() -> create(model)).hasMessageEndingWith("File exists");
        assertBlocked(removed);

        close.run();
        awaitEnd(removed);
        assertThat(host.list(parentOf(model))).doesNotContain(uuid);
    }

    @ParameterizedTest
    @EnumSource
    void unbindingAGpuWaitsForAnOpenVgpuAndSoDoesWhateverNeedsTheGpusLock(Model model) throws IOException {
        Runnable close = open(create(model));
        String parent = parentOf(model);

        BooleanSupplier unbound = host.beginWrite(DRIVER + "unbind", host.addressOf(model));

        eventually(() -> assertThat(host.list(parent)).doesNotContain("driver", "physfn"));
        assertThat(host.list(gpu(model))).doesNotContain("driver", "virtfn0");
        assertThat(host.list(parent).contains("sriov_vf_msix_count")).isEqualTo(model != T4);
        BooleanSupplier counted = host.beginRead(gpu(model) + "sriov_numvfs");
        BooleanSupplier bound = host.beginWrite(DRIVER + "bind", host.addressOf(model));
        assertBlocked(unbound, counted, bound);

        close.run();
        awaitEnd(unbound, counted, bound);
        assertThat(host.linkName(gpu(model) + "driver")).isEqualTo("nvidia");
    }

    @Test
    void theNextDeviceOfAnyKindGetsTheLowestFreeGroupNumber() throws IOException {
        String ofFirstVf = host.linkName(parentOf(A2) + "iommu_group");
        String ofFirstMdev = host.linkName(parentOf(A2) + create(A2) + "/iommu_group");
        host.write(parentOf(A2) + uuid + "/remove", "1");

        assertThat(host.linkName(parentOf(T4) + create(T4) + "/iommu_group")).isEqualTo(ofFirstMdev);

        host.switchVfs(A2, false);
        host.write(parentOf(T4) + uuid + "/remove", "1");
        assertThat(host.linkName(parentOf(T4) + create(T4) + "/iommu_group")).isEqualTo(ofFirstVf);

        host.switchVfs(A2, true);
        assertThat(host.linkName(parentOf(A2) + "iommu_group")).isNotEqualTo(ofFirstVf);
    }

    @Test
    void anMdevIsAnnouncedFourTimesInItsLife() throws IOException {
        host.write(parentOf(A2) + create(A2) + "/remove", "1");

        eventually(() -> assertThat(host.ueventsOf(uuid)).containsExactly("add", "bind", "unbind", "remove"));
    }

    @Test
    void aVirtualFunctionIsAnnouncedAgainOnceItHasItsLinksAndNotForItsType() throws IOException {
        String vf = create(L40S);
        // Once these have come, so have all earlier ones.
        create(T4);
        eventually(() -> assertThat(host.ueventsOf(uuid)).contains("bind"));
        int earlier = host.ueventsOf(vf).size();

        host.write(parentOf(L40S) + "nvidia/current_vgpu_type", "0");
        host.switchVfs(L40S, false);
        host.switchVfs(L40S, true);

        eventually(() -> assertThat(host.ueventsOf(vf).stream().skip(earlier))
                .containsExactly("unbind", "remove", "add", "change", "bind"));
    }

    private String gpu(Model model) {
        return function(host.addressOf(model));
    }

    /** The function that gets the GPU's first vGPU. */
    private String parentOf(Model model) throws IOException {
        return model == T4 ? gpu(model) : function(host.linkName(gpu(model) + "virtfn0"));
    }

    private String createFile(Model model) throws IOException {
        return parentOf(model) + "mdev_supported_types/" + model.typeId + "/create";
    }

    /** Returns the vGPU's id. */
    private String create(Model model) throws IOException {
        if (model == L40S) {
            host.switchVfs(L40S, true);
            host.write(parentOf(model) + "nvidia/current_vgpu_type", model.typeId);
            return host.linkName(gpu(model) + "virtfn0");
        }
        host.write(createFile(model), uuid);
        return uuid;
    }
}
