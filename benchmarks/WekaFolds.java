import java.io.FileReader;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.core.Instances;
import weka.core.Utils;

/** Prints a line of accuracies, one for each fold, for each learner. Usage: FOLDER FOLDS LEARNER... */
public class WekaFolds {
    static Instances read(String path) throws Exception {
        try (FileReader file = new FileReader(path)) {
            Instances rows = new Instances(file);
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }

    public static void main(String[] args) throws Exception {
        int folds = Integer.parseInt(args[1]);
        Instances[] train = new Instances[folds], test = new Instances[folds];
        for (int fold = 0; fold < folds; fold++) {
            train[fold] = read(args[0] + "/train" + fold + ".arff");
            test[fold] = read(args[0] + "/test" + fold + ".arff");
        }
        for (String learner : Arrays.copyOfRange(args, 2, args.length)) {
            StringBuilder line = new StringBuilder();
            for (int fold = 0; fold < folds; fold++) {
                String[] words = Utils.splitOptions(learner);
                Classifier model = Classifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length));
                model.buildClassifier(new Instances(train[fold]));
                Evaluation scores = new Evaluation(train[fold]);
                scores.evaluateModel(model, test[fold]);
                line.append(scores.pctCorrect()).append(' ');
            }
            System.out.println(line);
        }
    }
}
