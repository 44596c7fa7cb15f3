package io.harvesterhci.vgpu.kube.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AbsentListsTest {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    @ParameterizedTest
    @ValueSource(
            classes = {
                MigConfiguration.class,
                SRIOVGPUDevice.class,
                VGPUCapacity.class,
                VGPUDevice.class,
                VGPUNode.class,
                VGPUPool.class
            })
    void everyAbsentListOrMapIsReadAsAnEmptyOne(Class<?> kind) throws ReflectiveOperationException {
        checkPartsOf(kind.getGenericSuperclass());
    }

    @Test
    void nullListsAndNullItemsAreLeftOut() {
        SRIOVGPUDevice.Status status =
                JSON.unmarshal("{\"vfAddresses\": [null, \"a\"], \"vGPUDevices\": null}", SRIOVGPUDevice.Status.class);

        assertThat(status.vfAddresses()).containsExactly("a");
        assertThat(status.vGPUDevices()).isEmpty();
    }

    @Test
    void aSpecThatWeDoNotReadIsSkipped() {
        String claim = "{\"spec\": {\"userName\": \"admin\"}, \"status\": {\"nodeName\": \"node1\"}}";

        assertThat(JSON.unmarshal(claim, USBDeviceClaim.class).nodeName()).isEqualTo("node1");
    }

    private static void checkPartsOf(Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType generic) {
            for (Type argument : generic.getActualTypeArguments()) {
                checkPartsOf(argument);
            }
        } else if (type instanceof Class<?> part && part.isRecord()) {
            Object empty = JSON.unmarshal("{}", part);
            for (RecordComponent field : part.getRecordComponents()) {
                if (field.getGenericType() instanceof ParameterizedType) {
                    assertThat(field.getAccessor().invoke(empty))
                            .as("%s of %s", field, part)
                            .isNotNull();
                }
                checkPartsOf(field.getGenericType());
            }
        }
    }
}
