// Trefoil inside a JVM, which handles SIGSEGV itself: for null pointers and for stack overflows.
public class Host {
    static native int launch(boolean wild);

    static int depth(int n) { return depth(n + 1) + 1; }

    static void expect(Class<?> thrown, Runnable action) {
        try {
            action.run();
        } catch (Throwable caught) {
            if (thrown.isInstance(caught))
                return;
        }
        throw new AssertionError("no " + thrown);
    }

    public static void main(String[] args) {
        System.load(args[0]);
        int[] nothing = null;
        for (int count = 1; count <= 20; count++) {
            if (launch(false) != count)
                throw new AssertionError("launch " + count + " gave a wrong result");
            expect(NullPointerException.class, () -> nothing[0]++);
            expect(StackOverflowError.class, () -> depth(0));
            System.gc();
        }
        if (launch(true) >= 0)
            throw new AssertionError("a wild store did not fail its launch");
    }
}
