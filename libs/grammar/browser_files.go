package grammar

import (
	"regexp"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const fileNouns = "file|files|image|images|photo|photos|picture|document|documents|attachment|pdf|csv"

var fileActions = []rule{
	on("upload|attach the|a? "+fileNouns+"? named|called? <files> "+fileNouns+"? to|in|into|as|for|using|via|with|under|through|on|onto|by_clicking <target>", upload),
	on("upload|attach the|a? "+fileNouns+"? named|called? <files> "+fileNouns+"?", upload),
	on("choose|select|pick|add the|a? file|files named|called? <files> to|in|into|as|for|using|via <target>", upload),
	on("choose|select|pick the|a? file|files named|called? <files> in_the_file_chooser|in_the_file_picker|in_the_file_dialog?", upload),
	on("drop|drag|drag_and_drop the|a? file|files named|called? <files> to|on|onto|in|into <target>", upload),
	on("drop <files> on|onto|in|into <target>", dropFiles),
	on("in|into <target> ,? upload|attach the|a? "+fileNouns+"? <files>", upload),
}

// fileName has an ending that starts with a letter, unlike "3.5".
var fileName = regexp.MustCompile(`^[^\s:]*[^\s:.]\.[A-Za-z][A-Za-z0-9]{0,7}$|^\$\{\w+\}$`)

// readFiles reads "cv.pdf" and "'a b.png', 'c.png' and d.png".
func readFiles(s span) (files []string) {
	for more := true; more; s, more = s[1:].cutPrefix(setOf(",|and|, and")) {
		if len(s) == 0 || s[0].text == "" || !s[0].quoted && !fileName.MatchString(s[0].text) {
			return nil
		}
		files = append(files, s[0].text)
	}
	if len(s) > 0 {
		return nil
	}
	return files
}

func upload(c captures) instructions {
	if strings.HasPrefix(strings.ToLower(c.target(0).GetWords()), "the file chooser") || strings.HasPrefix(strings.ToLower(c.target(0).GetWords()), "the file dialog") {
		c.targets = nil
	}
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Upload{Upload: &corev1.Upload{Files: readFiles(tokensOf(c.values[0]))}}})(c)
}

// dropFiles wants a file's ending, since a card may be dropped too.
func dropFiles(c captures) instructions {
	if !fileName.MatchString(strings.ReplaceAll(readFiles(tokensOf(c.values[0]))[0], " ", "")) {
		return nil
	}
	return upload(c)
}

var downloadStatements = []rule{
	on("<download> <be> successfully? downloaded successfully?", downloaded),
	on("<download> <aux>? download|downloads|downloaded|starts_downloading|start_downloading successfully?", downloaded),
	on("the_browser|it <aux>? download|downloads|downloaded <download>", downloaded),
	on("a|the|no file? download <aux>? start|starts|started|begin|begins|complete|completes|completed|finish|finishes|finished|succeeds", downloaded),
	on("a|the|no file? download <be> started|triggered|complete|completed|finished|successful", downloaded),
	on("<download> <aux>? contain|contains|include|includes|has|have the_text? <literal>", downloadContains),
	on("<download> <be> downloaded containing|with_the_text <literal>", downloadedWith),
	on("<download> <be> named|called <bare>", downloadIsNamed),
	on("<download> <be> a|an "+phrasing(fileTypes)+" file|document?", downloadIsOfType),
}

// fileTypes gives the endings that each kind of file may have.
var fileTypes = meanings(map[string]string{
	"pdf": "pdf|.pdf", "csv": "csv|.csv", "json": "json|.json", "xml": "xml|.xml", "zip": "zip|.zip", "png": "png|.png", "svg": "svg|.svg",
	"jpg jpeg": "jpg|jpeg|.jpg", "txt": "text|txt|.txt", "xlsx xls": "excel", "xlsx": "xlsx|.xlsx", "docx doc": "word", "docx": "docx|.docx",
	"html htm": "html|.html", "md": "markdown", "ics": "calendar|ics|.ics", "xlsx xls csv ods": "spreadsheet", "png jpg jpeg gif webp svg": "image",
})

// readDownload reads "a CSV file", "the downloaded file", "no file" and "a file named 'a.pdf'".
func readDownload(s span) (found *corev1.DownloadCheck, none bool) {
	found = &corev1.DownloadCheck{}
	if s.phrase() == "nothing" {
		return found, true
	}
	if s, none = s.cutPrefix(setOf("no")); !none {
		s, _ = s.cutPrefix(determiners)
	}
	whole := len(s)
	s, _ = s.cutPrefix(setOf("downloaded|exported"))
	if len(s) > 0 && fileTypes[s[0].word] != "" {
		found.Extensions, s = strings.Fields(fileTypes[s[0].word]), s[1:]
	}
	s, _ = s.cutPrefix(setOf("file|files|document|download|archive"))
	described := len(s) < whole
	s, _ = s.cutPrefix(setOf("named|called|with the name|with name"))
	if name, ok := s.cutSuffix(setOf("file")); !described && ok {
		s = name
	}
	switch files := readFiles(s); {
	case len(files) == 1:
		found.Name = files[0]
	case len(s) > 0 || !described:
		return nil, false
	}
	return found, none
}

func downloadOf(c captures) (*corev1.DownloadCheck, bool) {
	if len(c.values) == 0 {
		return &corev1.DownloadCheck{}, saidNo(c)
	}
	return readDownload(tokensOf(c.values[0]))
}

func checkDownload(c captures, none bool, want *corev1.DownloadCheck) instructions {
	return browserCheck(c, none, &corev1.BrowserCheck{Kind: &corev1.BrowserCheck_Download{Download: want}})
}

func downloaded(c captures) instructions {
	want, none := downloadOf(c)
	return checkDownload(c, none, want)
}

// aboutDownload returns nil unless the words say that the file is a download:
// "'notes.txt' contains 'x'" may be about something on the page.
func aboutDownload(c captures) *corev1.DownloadCheck {
	want, none := downloadOf(c)
	if none || !tokensOf(c.values[0]).has(setOf("downloaded|download|exported")) {
		return nil
	}
	return want
}

func downloadContains(c captures) instructions {
	want := aboutDownload(c)
	if want == nil || strings.TrimSpace(c.values[1].text) == "" {
		return nil
	}
	want.Contains = c.values[1].text
	return checkDownload(c, false, want)
}

func downloadedWith(c captures) instructions {
	want, none := downloadOf(c)
	if want.Contains = c.values[1].text; none || c.negated || strings.TrimSpace(want.GetContains()) == "" {
		return nil
	}
	return checkDownload(c, false, want)
}

func downloadIsNamed(c captures) instructions {
	want := aboutDownload(c)
	if want == nil || c.negated || want.GetName() != "" || c.values[1].text == "" {
		return nil
	}
	want.Name = c.values[1].text
	return checkDownload(c, false, want)
}

func downloadIsOfType(c captures) instructions {
	want := aboutDownload(c)
	if want == nil || c.negated || want.Extensions != nil {
		return nil
	}
	endings, _ := saidOf(c, fileTypes)
	want.Extensions = strings.Fields(endings)
	return checkDownload(c, false, want)
}
