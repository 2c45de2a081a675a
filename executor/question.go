package executor

// Question is a choice put to the user.
type Question struct {
	ID       string   `json:"id"`
	Question string   `json:"question"`
	Options  []Option `json:"options"`
	// AllowCustomResponse lets the user type an answer. Nil allows it.
	AllowCustomResponse *bool `json:"allowCustomResponse,omitempty"`
}

// Option is one answer on offer.
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Answer is the user's reply to one question: an option, or their own words.
type Answer struct {
	QuestionID     string `json:"questionId"`
	OptionID       string `json:"optionId,omitempty"`
	CustomResponse string `json:"customResponse,omitempty"`
}

// Answers holds one Answer for each question, in the questions' order, or none
// if nobody answered.
type Answers struct {
	Answers []Answer `json:"answers"`
	Skipped bool     `json:"skipped"`
}

// Skipped returns the Answers of questions that nobody answered.
func Skipped() Answers { return Answers{Answers: []Answer{}, Skipped: true} }
