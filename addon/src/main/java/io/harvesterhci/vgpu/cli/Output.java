package io.harvesterhci.vgpu.cli;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The choice between output for people and for programs. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Output {
    enum Format {
        TABLE,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            defaultValue = "table",
            description = "table or json.")
    Format format;

    /** The JSON is in ASCII, so that it survives any locale. */
    void print(Object value, Supplier<String> table) throws IOException {
        PrintWriter out = command.commandLine().getOut();
        out.print(
                format == Format.TABLE
                        ? table.get()
                        : new ObjectMapper()
                                        .writerWithDefaultPrettyPrinter()
                                        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                                        .writeValueAsString(value)
                                + "\n");
        out.flush();
    }
}
