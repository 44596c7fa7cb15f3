package io.harvesterhci.vgpu.host.devices;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A line of the host's mount table.
 *
 * @param number the device's, as in {@code 8:5}
 * @param root the directory or file of the file system that is mounted
 */
record Mount(String number, String root, String point, String type, String source) {
    static final String TABLE = "proc/1/mountinfo";

    private static final Pattern NUMBER = Pattern.compile("[0-9]+:[0-9]+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2})");
    private static final Pattern OF_PODS =
            Pattern.compile("/(pods|plugins/kubernetes\\.io|containerd|containers|docker)/");
    private static final int FIXED_FIELDS = 6;

    /** Empty if there is no table, as in a capture. */
    static Optional<List<Mount>> readAll(HostFiles files) throws IOException {
        Optional<String> table = files.read(TABLE);
        return table.isEmpty() ? Optional.empty() : Optional.of(parseAll(table.get()));
    }

    static List<Mount> parseAll(String table) throws IOException {
        List<Mount> mounts = new ArrayList<>();
        // A path may have a carriage return in it, which the kernel does not escape.
        for (String line : table.split("\n", -1)) {
            if (!line.isBlank()) {
                mounts.add(parse(line.strip()));
            }
        }
        if (mounts.isEmpty()) {
            throw new IOException("/" + TABLE + ": empty");
        }
        return mounts;
    }

    private static Mount parse(String line) throws IOException {
        List<String> fields = List.of(line.split(" ", -1));
        int separator = fields.indexOf("-");
        if (separator < FIXED_FIELDS
                || separator + 2 >= fields.size()
                || !NUMBER.matcher(fields.get(2)).matches()) {
            throw new IOException("/" + TABLE + ": it has a line that is no mount");
        }
        return new Mount(
                fields.get(2),
                unescape(fields.get(3)),
                unescape(fields.get(4)),
                fields.get(separator + 1),
                unescape(fields.get(separator + 2)));
    }

    /** The kernel writes a space in a path as a backslash and 040. */
    static String unescape(String path) {
        return path.indexOf('\\') < 0
                ? path
                : ESCAPE.matcher(path)
                        .replaceAll(code ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
    }

    /** Its line without the options, and without a source other than a disk. Those can name servers and users. */
    String withoutOptions() {
        String disk = isAnonymous() && source.startsWith("/dev/") ? source : "none";
        return Stream.of("0", "0", number, root, point, "rw", "-", type, disk, "rw")
                .map(Mount::escape)
                .collect(joining(" "));
    }

    private static String escape(String path) {
        return path.replace("\\", "\\134").replace(" ", "\\040").replace("\n", "\\012");
    }

    /** The one that has this file: the deepest, and of those the latest. */
    static Optional<Mount> holding(String file, List<Mount> mounts) {
        return mounts.stream()
                .filter(mount -> mount.point.equals("/") || (file + "/").startsWith(mount.point + "/"))
                .reduce((one, later) -> later.point.length() >= one.point.length() ? later : one);
    }

    /** Such as btrfs, which names its disk only as the source. */
    boolean isAnonymous() {
        return number.startsWith("0:");
    }

    /** The kubelet hands a pod a raw disk by mounting its device file. */
    boolean isOfDeviceFile() {
        return type.equals("devtmpfs") && !root.equals("/");
    }

    /** These come and go, and have ids in their paths. */
    boolean isForPod() {
        return OF_PODS.matcher(point).find();
    }
}
