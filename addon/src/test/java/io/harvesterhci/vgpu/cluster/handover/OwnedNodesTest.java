package io.harvesterhci.vgpu.cluster.handover;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OwnedNodesTest {
    private static final Node NODE = new NodeBuilder()
            .withNewMetadata()
            .withName("b.example.com")
            .addToLabels(Map.of("kubernetes.io/hostname", "b", "rack", "1"))
            .endMetadata()
            .build();
    private static final ClusterCache CLUSTER =
            new ClusterCache(none(), none(), none(), none(), none(), none(), none(), none(), none(), null, null);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                      | HOST in (b)
            HOST=a                  | HOST in (a,b)
            rack=2; HOST in (c, a)  | rack=2; HOST in (a,b,c)
            HOST=a,gpu              | HOST=a,gpu; HOST in (b)
            rack=1                  | rack=1
            HOST notin (b)          | *
            rack=1,HOST notin (a,b) | rack=1,HOST notin (a)
            rack=2,HOST notin (b)   | rack=2,HOST notin (b); HOST in (b)
            """)
    void takingANodeOverKeepsTheSelectorsThatAreThere(String before, String after) {
        assertThat(parse(before).with(CLUSTER, NODE)).isEqualTo(parse(after));
        assertThat(parse(after).selects(CLUSTER, NODE)).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                       | HOST notin (b)
            HOST notin (a)          | HOST notin (a,b)
            HOST=b                  | ''
            HOST in (a,b); rack     | HOST in (a); rack,HOST notin (b)
            rack in (1,2); rack=3   | rack in (1,2),HOST notin (b); rack=3
            """)
    void handingANodeBackLeavesItOutOfEverySelector(String before, String after) {
        assertThat(parse(before).without(CLUSTER, NODE)).isEqualTo(parse(after));
        assertThat(parse(after).selects(CLUSTER, NODE)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*", "rack=a,gpu", "rack=a; rack=b"})
    void itsValueIsReadBackAsItWas(String selectors) {
        assertThat(OwnedNodes.ofValue(parse(selectors).value())).contains(parse(selectors));
    }

    private static OwnedNodes parse(String text) {
        return OwnedNodes.parse(
                text.isEmpty()
                        ? List.of()
                        : List.of(text.replace("HOST", "kubernetes.io/hostname").split(";", -1)));
    }

    private static <T extends HasMetadata> Store<T> none() {
        return Store.of(List.of());
    }
}
