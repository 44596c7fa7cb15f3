package io.harvesterhci.vgpu.lab.kernel;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KernelContractIT {
    private Guest guest;

    @BeforeAll
    void boot(@TempDir Path directory) throws IOException {
        guest = new Guest(directory, "iommu", "contract");
    }

    @AfterAll
    void switchOff() throws IOException {
        guest.close();
    }

    @Nested
    class Vgpus extends VgpuContract {
        Vgpus() {
            super(new KernelHost(guest));
        }
    }

    @Nested
    class Passthrough extends PassthroughContract {
        Passthrough() {
            super(new KernelHost(guest));
        }
    }

    @Nested
    class Nics extends NicContract {
        Nics() {
            super(new KernelHost(guest));
        }
    }
}
