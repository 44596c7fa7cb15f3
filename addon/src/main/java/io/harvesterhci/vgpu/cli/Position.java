package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.model.Text;
import java.io.IOException;

/**
 * Where something stands in a user's file.
 *
 * @param line from 1, or 0 for the file as a whole
 * @param lineInString for YAML inside a string whose lines are not the file's, and otherwise 0
 */
record Position(String file, int line, int lineInString) {
    static Position of(String file) {
        return new Position(file.equals(UserFile.STANDARD_INPUT) ? "standard input" : file, 0, 0);
    }

    Position atLine(int number) {
        return new Position(file, number, 0);
    }

    IOException error(String message) {
        return new IOException(Text.line(file + (line == 0 ? "" : ":" + line) + ": " + message
                + (lineInString == 0 ? "" : " (line " + lineInString + " of the string that starts there)")));
    }
}
