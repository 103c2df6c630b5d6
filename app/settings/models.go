package settings

// Models is the settings of the on-device models.
type Models struct {
	NoModels     bool   `name:"no-models" doc:"Rank by words alone, and have forage warmup download no models"`
	ModelsDir    string `name:"models-dir" doc:"The folder of the models (default: models in the data folder)"`
	ONNXRuntime  string `name:"onnx-runtime" doc:"The shared library of ONNX Runtime 1.21 or later (default: the one in the models folder)"`
	ModelThreads int    `name:"model-threads" zero:"ok" max:"64" doc:"The most threads that run models for requests (default: the CPUs, up to 4)"`
}
