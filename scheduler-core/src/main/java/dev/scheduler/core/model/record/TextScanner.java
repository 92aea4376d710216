package dev.scheduler.core.model.record;

/** A place in a short text, for the grammars of times and durations. */
final class TextScanner {
  private final String text;
  private int at;

  TextScanner(String text) {
    this.text = text;
  }

  boolean atEnd() {
    return at == text.length();
  }

  boolean atDigit() {
    return !atEnd() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  /** Passes the next character if it is one of these. */
  boolean skip(String characters) {
    boolean found = !atEnd() && characters.indexOf(text.charAt(at)) >= 0;
    if (found) {
      at++;
    }
    return found;
  }

  /** Passes the word, in any letter case, if it comes next. */
  boolean skipWord(String word) {
    boolean found = text.regionMatches(true, at, word, 0, word.length());
    if (found) {
      at += word.length();
    }
    return found;
  }

  /** Passes any spaces, the no-break ones of pasted text included. */
  void skipSpaces() {
    while (!atEnd() && Character.isSpaceChar(text.charAt(at))) {
      at++;
    }
  }

  /** Takes a number of exactly so many digits, or gives -1. */
  int number(int digits) {
    int value = 0;
    for (int i = 0; i < digits; i++) {
      if (!atDigit()) {
        return -1;
      }
      value = value * 10 + text.charAt(at++) - '0';
    }
    return value;
  }

  /** Takes the digits that come next, which may be none. */
  String digits() {
    int start = at;
    while (atDigit()) {
      at++;
    }
    return text.substring(start, at);
  }

  /** Takes the letters that come next, which may be none. */
  String letters() {
    int start = at;
    while (!atEnd() && Character.isLetter(text.charAt(at))) {
      at++;
    }
    return text.substring(start, at);
  }

  String rest() {
    return text.substring(at);
  }
}
