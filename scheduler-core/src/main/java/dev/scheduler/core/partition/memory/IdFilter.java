package dev.scheduler.core.partition.memory;

import dev.scheduler.core.model.task.TaskKey;
import java.util.ArrayList;
import java.util.List;

/**
 * A Bloom filter of identities, which grows in stages up to a limit. Each identity sets bits in one
 * word, so a lookup costs one cache miss a stage.
 */
final class IdFilter {
  /** Each identity has 16 bits of room, which gives about one false match in 200 lookups. */
  private static final int IDS_PER_WORD = 4;

  private static final int BITS_PER_ID = 6;
  private static final int FIRST_WORDS = 4096;
  private static final int GROWTH = 8;

  /**
   * The filter is of little use once its last stage holds this many times the identities that it
   * was sized for.
   */
  private static final int OVERLOAD = 3;

  private final List<long[]> stages = new ArrayList<>();
  private long wordsLeft;
  private long[] newest;
  private long idsInNewest;

  IdFilter(long mostBytes) {
    wordsLeft = Math.max(1, mostBytes / Long.BYTES);
    newest = addStage(FIRST_WORDS);
  }

  boolean saturated() {
    return idsInNewest > (long) OVERLOAD * IDS_PER_WORD * newest.length;
  }

  void add(TaskKey key) {
    if (idsInNewest >= (long) IDS_PER_WORD * newest.length && wordsLeft >= newest.length) {
      newest = addStage((long) GROWTH * newest.length);
      idsInNewest = 0;
    }
    long hash = hash(key);
    newest[word(hash, newest)] |= bits(hash);
    idsInNewest++;
  }

  boolean mayHave(TaskKey key) {
    long hash = hash(key);
    long bits = bits(hash);
    for (long[] stage : stages) {
      if ((stage[word(hash, stage)] & bits) == bits) {
        return true;
      }
    }
    return false;
  }

  private long[] addStage(long words) {
    long[] stage = new long[(int) Math.min(Math.min(words, wordsLeft), 1 << 26)];
    wordsLeft -= stage.length;
    stages.add(stage);
    return stage;
  }

  private static int word(long hash, long[] stage) {
    return (int) (hash >>> 36) % stage.length;
  }

  private static long bits(long hash) {
    long bits = 0;
    for (int i = 0; i < BITS_PER_ID; i++) {
      bits |= 1L << (hash >>> (6 * i) & 63);
    }
    return bits;
  }

  private static long hash(TaskKey key) {
    long hash = (long) key.tenant().hashCode() << 32 ^ key.orderingKey().hashCode();
    for (int i = 0; i < key.id().length(); i++) {
      hash = (hash ^ key.id().charAt(i)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }
}
