import { useId, useState } from "preact/hooks";
import type { ArenaAnswer, ArenaQuestion } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { CodeBlock } from "../markdown/code-block.js";
import { useAction } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";

interface Props {
  questions: ArenaQuestion[];
  onAnswer: (answers: ArenaAnswer[]) => Promise<void>;
}

export function Questions({ questions, onAnswer }: Props) {
  const [answers, setAnswers] = useState<ArenaAnswer[]>(() => questions.map(({ id }) => ({ questionId: id })));
  const { busy, error, run } = useAction();
  const submit = (event: Event) => {
    event.preventDefault();
    void run(async () => {
      if (!answers.every((answer) => answer.optionId || answer.customResponse?.trim())) throw new Error(t().answerAll);
      await onAnswer(answers.map((answer) => (answer.optionId ? { ...answer, customResponse: undefined } : answer)));
    });
  };
  return (
    <form class="request" aria-label={t().question} onSubmit={submit}>
      <h2>
        <Icon name="question" />
        {t().question}
      </h2>
      {questions.map((question, index) => (
        <Question
          key={question.id}
          question={question}
          answer={answers[index]}
          onChange={(change) =>
            setAnswers((all) => all.with(index, { questionId: question.id, ...all[index], ...change }))
          }
        />
      ))}
      <ErrorNote error={error} />
      <div class="actions">
        <button type="submit" class="button primary" aria-disabled={busy}>
          {t().sendAnswer}
        </button>
      </div>
    </form>
  );
}

interface QuestionProps {
  question: ArenaQuestion;
  answer: ArenaAnswer | undefined;
  onChange: (change: Partial<ArenaAnswer>) => void;
}

function Question({ question, answer, onChange }: QuestionProps) {
  const group = useId();
  // A question may end in a fenced block, as the one about a changed tool does with its diff.
  const [, asked = question.question, , language, code] =
    /^(.*?)\n+(`{3,})(\w*)\n(.*?)\n?\2\s*$/s.exec(question.question) ?? [];
  return (
    <fieldset>
      <legend dir="auto">{asked}</legend>
      {code && <CodeBlock code={code} language={language} />}
      {question.options.map(({ id, label, description }) => (
        <label key={id} class="option">
          <input
            type="radio"
            name={group}
            checked={answer?.optionId === id}
            onChange={() => onChange({ optionId: id })}
          />
          <span>
            {label}
            {description && <small>{description}</small>}
          </span>
        </label>
      ))}
      {question.allowCustomResponse !== false && (
        <input
          type="text"
          class="field"
          aria-label={t().ownAnswer}
          placeholder={t().ownAnswer}
          value={answer?.customResponse ?? ""}
          onInput={(event) => onChange({ optionId: undefined, customResponse: event.currentTarget.value })}
        />
      )}
    </fieldset>
  );
}
