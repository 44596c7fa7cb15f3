package io.harvesterhci.vgpu.lab.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.harvesterhci.vgpu.lab.kernel.Host.Part;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What Linux, one of Intel's NIC drivers and iproute2 do with a NIC's VFs. */
abstract class NicContract extends HostContract {
    private static final String MAC = "02:00:00:00:00:01";
    private static final String RANDOM = "1";
    private static final String PERMANENT = "0";

    private final String nic;
    private final String count;
    private String name;
    private String vf;

    NicContract(Host host) {
        super(host);
        nic = host.addressOf(Part.NIC);
        count = function(nic) + "sriov_numvfs";
    }

    @BeforeEach
    void makeAVf() throws IOException {
        host.modprobe("vfio-pci");
        name = interfaceOf(nic);
        host.write(count, "1");
        vf = host.linkName(function(nic) + "virtfn0");
    }

    @AfterEach
    void removeVfs() throws IOException {
        closeAll();
        host.write(count, "0");
    }

    @Test
    void theCountChangesOnlyFromOrToZeroAndOnlyUnderTheNicsDriver() throws IOException {
        assertThatThrownBy(() -> host.write(count, "many")).hasMessageEndingWith(INVALID);
        assertThatThrownBy(() -> host.write(count, "999")).hasMessageEndingWith("Numerical result out of range");
        assertThatThrownBy(() -> host.write(count, "2")).hasMessageEndingWith(BUSY);
        host.write(count, "1");

        host.write(function(nic) + "driver/unbind", nic);

        assertThat(host.list("bus/pci/devices")).doesNotContain(vf);
        assertThat(host.list("class/net")).doesNotContain(name);
        assertThatThrownBy(() -> host.write(count, "1")).hasMessageEndingWith("No such file or directory");
        host.write(Host.PROBE, nic);
        host.bringUp(interfaceOf(nic));
    }

    @Test
    void theNicListsAnAddressThatAVfsDriverHasMadeUpEvenAfterThatHasGone() throws IOException {
        String madeUp = ofVfInterface("address");

        assertThat(ofVfInterface("addr_assign_type")).isEqualTo(RANDOM);
        assertThat(listed()).isEqualTo(new ObjectMapper().readTree("""
                {"vf": 0, "link_type": "ether", "address": "%s", "broadcast": "ff:ff:ff:ff:ff:ff", "vlan_list": [{}],
                 "rate": {"max_tx": 0, "min_tx": 0}, "spoofchk": true, "link_state": "auto", "trust": false}
                """.formatted(madeUp)));

        host.rebind(vf, "vfio-pci");
        assertThat(listed().path("address").asText()).isEqualTo(madeUp);

        open(vf).run();
        host.rebind(vf, "");
        assertThat(ofVfInterface("addr_assign_type")).isEqualTo(RANDOM);
        assertThat(ofVfInterface("address")).isNotEqualTo(madeUp);
    }

    @Test
    void aSettingReachesTheVfWhenItsDriverNextStartsAndGoesWithTheVf() throws IOException {
        host.ip("link set dev " + name + " vf 0 mac " + MAC + " trust on");
        assertThat(setting()).isEqualTo(MAC + " true");
        assertThat(ofVfInterface("addr_assign_type")).isEqualTo(RANDOM);

        host.rebind(vf, "vfio-pci");
        open(vf).run();
        assertThat(setting()).isEqualTo(MAC + " true");

        host.rebind(vf, "");
        assertThat(ofVfInterface("address")).isEqualTo(MAC);
        assertThat(ofVfInterface("addr_assign_type")).isEqualTo(PERMANENT);

        host.write(count, "0");
        host.write(count, "1");
        assertThat(setting()).doesNotContain(MAC).endsWith(" false");
    }

    @Test
    void ipRefusesAnAbsentVfAMulticastAddressAndAnAbsentNic() {
        String set = "link set dev " + name + " vf ";

        assertThatThrownBy(() -> host.ip(set + "1 trust on")).hasMessageEndingWith(INVALID);
        assertThatThrownBy(() -> host.ip(set + "0 mac 01:00:00:00:00:01")).hasMessageEndingWith(INVALID);
        assertThatThrownBy(() -> host.ip("link set dev absent vf 0 trust on"))
                .hasMessage("Cannot find device \"absent\"");
        assertThatThrownBy(() -> host.ip("-json link show dev absent")).hasMessage("Device \"absent\" does not exist.");
    }

    @Test
    void removingAnOpenVfWaitsAndSoDoesAReadOfTheCount() throws IOException {
        host.rebind(vf, "vfio-pci");
        Runnable close = open(vf);

        BooleanSupplier removed = host.beginWrite(count, "0");

        eventually(() -> assertThat(host.list(function(vf))).doesNotContain("driver", "physfn"));
        assertThat(host.list(function(nic))).contains("driver").doesNotContain("virtfn0");
        BooleanSupplier counted = host.beginRead(count);
        assertBlocked(removed, counted);

        close.run();
        awaitEnd(removed, counted);
        assertThat(host.list("bus/pci/devices")).doesNotContain(vf);
    }

    private String interfaceOf(String address) throws IOException {
        return host.list(function(address) + "net").get(0);
    }

    private String ofVfInterface(String attribute) throws IOException {
        return host.read("class/net/" + interfaceOf(vf) + "/" + attribute);
    }

    private JsonNode listed() throws IOException {
        return new ObjectMapper()
                .readTree(host.ip("-json link show dev " + name))
                .at("/0/vfinfo_list/0");
    }

    private String setting() throws IOException {
        return host.vfSettingsOf(name).get(0);
    }
}
