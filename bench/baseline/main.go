// Command baseline is the two bare servers that forage is measured against. POST /scrape fetches a URL
// and runs go-readability and html-to-markdown on it; POST /bytes answers with the file that -bytes names.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"os"

	readability "codeberg.org/readeck/go-readability/v2"
	htmltomarkdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"github.com/labstack/echo/v4"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func main() {
	address := flag.String("listen", "127.0.0.1:0", "the address to listen on")
	file := flag.String("bytes", os.DevNull, "the answer of /bytes")
	flag.Parse()
	fixed, err := os.ReadFile(*file)
	if err != nil {
		log.Fatal(err)
	}
	router := echo.New()
	router.POST("/bytes", func(c echo.Context) error { return c.JSONBlob(http.StatusOK, fixed) })
	router.POST("/scrape", scrape)
	log.Fatal(http.ListenAndServe(*address, router))
}

func scrape(c echo.Context) error {
	var request struct{ URL string }
	if err := json.NewDecoder(c.Request().Body).Decode(&request); err != nil {
		return err
	}
	response, err := client.Get(request.URL)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	article, err := readability.FromReader(response.Body, response.Request.URL)
	var markdown []byte
	if err == nil && article.Node != nil {
		markdown, err = htmltomarkdown.ConvertNode(article.Node)
	}
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]string{"title": article.Title(), "markdown": string(markdown)})
}
