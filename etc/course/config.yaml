# A daemon for one course, on this machine only. docs/courses.md says how to run it for a class.
#   twistd -n gamed -c etc/course/config.yaml
data_dir: data
web:
  listen: 7180
console:
  listen: 7100
tournaments: [course.yaml]
