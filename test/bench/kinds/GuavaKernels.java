import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;

/** Times Guava as kernels.c times the core, and prints lines of the same form. */
public class GuavaKernels {
    static final long KEYS = 1_000_000;

    public static void main(String[] args) {
        // The first rounds are for the JIT compiler.
        for (int round = -5; round < 21; round++) {
            BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), KEYS, 0.01);
            long hits = 0;
            long start = System.nanoTime();
            for (long key = 0; key < KEYS; key++) filter.put(key);
            long middle = System.nanoTime();
            for (long key = KEYS; key < 2 * KEYS; key++) hits += filter.mightContain(key) ? 1 : 0;
            long end = System.nanoTime();
            if (hits > KEYS / 50) throw new AssertionError(hits + " hits");
            System.out.println(KEYS + ",Guava,single add," + round + "," + (double) (middle - start) / KEYS);
            System.out.println(KEYS + ",Guava,single probe," + round + "," + (double) (end - middle) / KEYS);
        }
    }
}
