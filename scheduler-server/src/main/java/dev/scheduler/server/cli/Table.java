package dev.scheduler.server.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows in aligned columns. Every cell is escaped, since most hold users' text. */
final class Table {
  private static final int GAP = 2;

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  /** A table with no heading. */
  Table(int columns) {
    this.widths = new int[columns];
  }

  static Table headed(String... headings) {
    Table table = new Table(headings.length);
    table.add(headings);
    return table;
  }

  void add(String... cells) {
    List<String> row = Arrays.stream(cells).map(Terminal::escape).toList();
    for (int column = 0; column < row.size(); column++) {
      widths[column] = Math.max(widths[column], width(row.get(column)));
    }
    rows.add(row);
  }

  /** Prints the rows added since the last call, so that a long list need not be held whole. */
  void print(PrintWriter out) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        line.append(cell);
        if (column < row.size() - 1) {
          line.append(" ".repeat(widths[column] - width(cell) + GAP));
        }
      }
      out.append(line.toString().stripTrailing()).append('\n');
    }
    out.flush();
    rows.clear();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
