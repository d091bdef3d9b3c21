import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.IntFunction;

/** Bound parameters through JDBC in text and in binary, and exchange with the real Guava. */
public class JdbcTest {
    static Connection connection;

    static Object value(String query, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(query)) {
            for (int i = 0; i < parameters.length; i++) statement.setObject(i + 1, parameters[i]);
            ResultSet rows = statement.executeQuery();
            rows.next();
            return rows.getObject(1);
        }
    }

    static void checkKey(String literal, Object same, Object other) throws SQLException {
        String query = "SELECT f @> ? AND NOT bf_contains(f, ?) FROM bf_add(bf_create(9, 1e-6), " + literal + ") f";
        assert value(query, same, other).equals(true) : literal;
    }

    /** A String is the first key, and filters come and go as parameters. */
    static void checkDeclaredType() throws SQLException {
        assert value("SELECT bf_add(bf_create(9)::bloomfilter(bigint), ?) @> ?", "7", 7L).equals(true);

        connection.createStatement().execute("CREATE TEMP TABLE seen (f bloomfilter(uuid))");
        String insert = "INSERT INTO seen VALUES (?) RETURNING (bf_info(f)).key_type";
        assert value(insert, value("SELECT bf_create(9)")).equals("uuid");
        UUID key = new UUID(0, 1);
        assert value("UPDATE seen SET f = bf_add(f, ?) RETURNING f @> ?", key.toString(), key).equals(true);
        try {
            value(insert, value("SELECT bf_agg(1)"));
            assert false : "a filter of numbers went into a column of UUIDs";
        } catch (SQLException refusal) {
            assert refusal.getSQLState().equals("42804") : refusal;
        }
    }

    /** keySql and key must give the same key for each i. */
    static <T> void exchange(Funnel<? super T> funnel, String type, String keySql, IntFunction<T> key) throws Exception {
        BloomFilter<T> theirs = BloomFilter.create(funnel, 5000, 0.02);
        for (int i = 1; i <= 5000; i++) theirs.put(key.apply(i));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        theirs.writeTo(bytes);

        long maybe = 0;
        for (int i = 1; i <= 50000; i++) maybe += theirs.mightContain(key.apply(i)) ? 1 : 0;
        assert value("SELECT count(*) FROM bf_from_guava(?, ?::regtype) f, generate_series(1, 50000) i WHERE f @> (" + keySql + ")",
                bytes.toByteArray(), type).equals(maybe) : "importing " + type;

        if (type.equals("integer")) return;
        byte[] ours = (byte[]) value("SELECT bf_to_guava(bf_agg(" + keySql + ", 5000, 0.02, 'classic')) FROM generate_series(1, 5000) i");
        assert BloomFilter.readFrom(new ByteArrayInputStream(ours), funnel).equals(theirs) : "exporting " + type;
    }

    static void checkAll() throws Exception {
        checkKey("7::int2", 7L, 8);
        checkKey("2.5", new BigDecimal("2.50"), BigDecimal.TEN);
        checkKey("1.5::float8", 1.5f, 2.5);
        checkKey("'café'", "café", "cafe");
        checkKey("decode('00ff', 'hex')", new byte[] {0, -1}, new byte[] {0});
        checkKey("'00000000-0000-0000-0000-000000000001'::uuid", new UUID(0, 1), new UUID(0, 2).toString());
        checkKey("date '2024-02-29'", java.time.LocalDate.of(2024, 2, 29), java.time.LocalDate.of(2024, 3, 1));

        Object filter = value("SELECT bf_agg(i) FROM generate_series(1, 1000) i");
        assert value("SELECT bf_screen(?, ?)::text", filter, new long[] {5, -1, 6}).equals("{5,6}");

        checkDeclaredType();

        exchange(Funnels.longFunnel(), "bigint", "i * -4000000007", i -> i * -4000000007L);
        exchange(Funnels.integerFunnel(), "integer", "i - 2500", i -> i - 2500);
        exchange(Funnels.stringFunnel(StandardCharsets.UTF_8), "text", "'é日' || i", i -> "é日" + i);
        exchange(Funnels.byteArrayFunnel(), "bytea", "convert_to(i::text, 'UTF8')", i -> Integer.toString(i).getBytes(StandardCharsets.UTF_8));

        // The example of docs/guava.md.
        connection.createStatement().execute("CREATE TEMP TABLE users AS SELECT 'ann@example.com' AS email");
        BloomFilter<CharSequence> emails = EmailGuard.load(connection);
        assert emails.mightContain("ann@example.com") && !emails.mightContain("bob@example.com");
    }

    public static void main(String[] args) throws Exception {
        for (String transfer : new String[] {"binaryTransfer=false", "prepareThreshold=-1"}) {
            connection = DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + System.getenv("PGPORT") + "/postgres?" + transfer,
                    "postgres", System.getenv("PGPASSWORD"));
            checkAll();
            connection.close();
        }
    }
}
