#include <Eigen/Core>
#include <Eigen/LU>

Eigen::MatrixXf product(const Eigen::MatrixXf &a, const Eigen::MatrixXf &b) { return a * b; }

Eigen::Matrix4d inverse(const Eigen::Matrix4d &m) { return m.inverse(); }

double distance(const Eigen::VectorXd &a, const Eigen::VectorXd &b) {
  return (a.array().exp().matrix() - b).norm();
}
