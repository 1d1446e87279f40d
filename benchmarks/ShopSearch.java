import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import org.apache.lucene.analysis.ko.KoreanAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * Indexes FOLDER/texts.txt unless FOLDER has an index, and prints "ready". Then answers each line of the input
 * with the first ten rows, by Lucene's defaults: any of the terms, ranked by BM25. Argument: FOLDER.
 */
public class ShopSearch {
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        var analyzer = new KoreanAnalyzer();
        var directory = FSDirectory.open(folder.resolve("index"));
        if (!DirectoryReader.indexExists(directory)) {
            // This policy merges only neighbours, so a document's number stays its row.
            var config = new IndexWriterConfig(analyzer).setMergePolicy(new LogDocMergePolicy());
            try (var writer = new IndexWriter(directory, config.setCommitOnClose(false))) {
                for (String text : Files.readAllLines(folder.resolve("texts.txt"))) {
                    var document = new Document();
                    document.add(new TextField("text", text, Field.Store.NO));
                    writer.addDocument(document);
                }
                writer.commit();
            }
        }
        var searcher = new IndexSearcher(DirectoryReader.open(directory));
        var builder = new QueryBuilder(analyzer);
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; ) {
            var query = builder.createBooleanQuery("text", line);
            var rows = new StringJoiner(" ");
            if (query != null) {
                for (var hit : searcher.search(query, 10).scoreDocs) {
                    rows.add(Integer.toString(hit.doc));
                }
            }
            System.out.println(rows);
        }
    }
}
