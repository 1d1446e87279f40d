import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.AnalyzerWrapper;
import org.apache.lucene.analysis.charfilter.MappingCharFilter;
import org.apache.lucene.analysis.charfilter.NormalizeCharMap;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Sort;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * Searches FOLDER/documents.txt for all the words of each line of FOLDER/queries.txt.
 * Arguments: FOLDER, then INDEX_ANALYZER:SEARCH_ANALYZER,SEARCH_ANALYZER,... for each index.
 * Prints a line of document numbers for each index, query and search analyzer, in that order.
 */
public class NoriSearch {
    static Path folder;

    public static void main(String[] arguments) throws IOException {
        folder = Path.of(arguments[0]);
        for (String argument : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            String[] names = argument.split("[:,]");
            var searcher = index(analyzer(names[0]));
            var builders = new QueryBuilder[names.length - 1];
            for (int at = 0; at < builders.length; at++) {
                builders[at] = new QueryBuilder(analyzer(names[at + 1]));
            }
            for (String query : Files.readAllLines(folder.resolve("queries.txt"))) {
                for (var builder : builders) {
                    System.out.println(found(searcher, builder, query));
                }
            }
        }
    }

    static IndexSearcher index(Analyzer analyzer) throws IOException {
        var directory = new ByteBuffersDirectory();
        // This policy merges only neighbours, so a document's number stays its line.
        var config = new IndexWriterConfig(analyzer).setMergePolicy(new LogDocMergePolicy());
        try (var writer = new IndexWriter(directory, config)) {
            for (String text : Files.readAllLines(folder.resolve("documents.txt"))) {
                var document = new Document();
                document.add(new TextField("text", text, Field.Store.NO));
                writer.addDocument(document);
            }
        }
        return new IndexSearcher(DirectoryReader.open(directory));
    }

    static String found(IndexSearcher searcher, QueryBuilder builder, String text) throws IOException {
        var query = builder.createBooleanQuery("text", text, BooleanClause.Occur.MUST);
        var found = new StringJoiner(" ");
        if (query != null) {
            int most = Math.max(1, searcher.count(query));
            for (var hit : searcher.search(query, most, Sort.INDEXORDER).scoreDocs) {
                found.add(Integer.toString(hit.doc));
            }
        }
        return found.toString();
    }

    /** The three of docs/engines.md, nori as it comes, and nori with the dictionary alone. */
    static Analyzer analyzer(String name) throws IOException {
        return switch (name) {
            case "korean" -> after(lower(), nori(true, false));
            case "korean_respelt" -> after(lower(), after(respellings(), nori(true, false)));
            case "korean_search" -> after(lower(), nori(true, true));
            case "plain" -> nori(false, false);
            case "dictionary" -> nori(true, false);
            default -> throw new IllegalArgumentException(name);
        };
    }

    static Analyzer nori(boolean dictionary, boolean synonyms) throws IOException {
        var builder = CustomAnalyzer.builder(folder);
        String[] options = dictionary ? new String[] {"userDictionary", "userdict_ko.txt"} : new String[0];
        builder.withTokenizer("korean", options).addTokenFilter("lowercase");
        if (synonyms) {
            // The rules are cut into tokens just as the queries are.
            builder.addTokenFilter("synonymGraph", "synonyms", "synonyms.txt", "ignoreCase", "true",
                "tokenizerFactory", "org.apache.lucene.analysis.ko.KoreanTokenizerFactory",
                "tokenizerFactory.userDictionary", "userdict_ko.txt");
            return builder.build();
        }
        return builder.addTokenFilter("koreanPartOfSpeechStop").build();
    }

    static NormalizeCharMap lower() {
        var map = new NormalizeCharMap.Builder();
        for (char capital = 'A'; capital <= 'Z'; capital++) {
            map.add(String.valueOf(capital), String.valueOf(Character.toLowerCase(capital)));
        }
        return map.build();
    }

    /** Lucene's own reader wants quotes, which the file has not. OpenSearch's is tested by itself. */
    static NormalizeCharMap respellings() throws IOException {
        var map = new NormalizeCharMap.Builder();
        for (String line : Files.readAllLines(folder.resolve("synonyms.mapping.txt"))) {
            if (!line.startsWith("#")) {
                String[] sides = line.split(" => ");
                map.add(unescaped(sides[0]), unescaped(sides[1]));
            }
        }
        return map.build();
    }

    static String unescaped(String side) {
        return Pattern.compile("\\\\u(.{4})").matcher(side).replaceAll(
            escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    static Analyzer after(NormalizeCharMap map, Analyzer analyzer) {
        return new AnalyzerWrapper(Analyzer.GLOBAL_REUSE_STRATEGY) {
            @Override
            protected Analyzer getWrappedAnalyzer(String field) {
                return analyzer;
            }

            @Override
            protected Reader wrapReader(String field, Reader reader) {
                return new MappingCharFilter(map, reader);
            }
        };
    }
}
